;; SBCL's collector stops the world with a signal and then calls mprotect, while another thread maps.
(require :sb-posix)

(defvar *over* nil)

(defun keep-mapping ()
  (loop until *over*
        do (sb-posix:munmap
            (sb-posix:mmap nil 65536 sb-posix:prot-read
                           (logior sb-posix:map-private sb-posix:map-anon) -1 0)
            65536)))

(let ((thread (sb-thread:make-thread #'keep-mapping)))
  (dotimes (i 100)
    (make-array 100000)
    (sb-ext:gc))
  (setf *over* t)
  (sb-thread:join-thread thread)
  (write-line "collected"))
