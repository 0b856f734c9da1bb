#include "output/destination.h"

#include "base/descriptor.h"
#include "base/notice.h"
#include "output/earlier_file.h"
#include "output/file_name.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FILE_MODE = 0644,
    OPEN_FLAGS = O_WRONLY | O_CLOEXEC | O_NOFOLLOW
};

static struct {
    struct descriptor current;
    struct descriptor next;
    atomic_bool has_next;
    bool is_supplied;
    bool rotates;
    uint64_t keep;
    atomic_uint_fast64_t index;
    char time_tag[TIME_TAG_SIZE];
    char path[PATH_MAX];
    char draft_path[PATH_MAX + sizeof ".part"];
} files;

// The lock tells other recorders that the file is in use.
static struct descriptor open_locked(const char *path, int flags) {
    struct descriptor file = descriptor_adopt(open(path, OPEN_FLAGS | flags, FILE_MODE));
    if (file.is_open) {
        flock(file.number, LOCK_EX | LOCK_NB);
    }
    return file;
}

static struct descriptor create(const char *path) {
    return open_locked(path, O_CREAT | O_EXCL);
}

// JVMs that share their options, as through JAVA_TOOL_OPTIONS, must all still start.
static bool avoid_a_name_in_use(void) {
    char wanted[PATH_MAX];
    char pid[16];
    memcpy(wanted, files.path, sizeof wanted);
    snprintf(pid, sizeof pid, "%d", getpid());
    if (!earlier_file_is_in_use(wanted)) {
        return true;
    }
    bool fits = file_name_tagged(files.path, wanted, pid);
    notice_raise("name-in-use",
                 "Another process is recording to %.170s, so this one writes %.170s.", wanted,
                 files.path);
    return fits;
}

static bool borrow(struct descriptor *into, int fd, struct failure *failure) {
    struct stat status;
    int flags = fcntl(fd, F_GETFL);
    // Under O_APPEND, Linux appends whatever the offset, so no header could be updated.
    if (fd < 0 || flags < 0 || (flags & O_ACCMODE) == O_RDONLY || (flags & O_APPEND) != 0 ||
        fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size != 0) {
        return fail(failure, "the output must be an empty regular file that is open for writing, "
                             "and not for appending");
    }
    *into = descriptor_adopt(fcntl(fd, F_DUPFD_CLOEXEC, 0));
    return into->is_open || fail(failure, "cannot keep the output open: %s", strerror(errno));
}

bool destination_open(const struct options *options, int fd, bool follows_exec,
                      struct failure *failure) {
    const char *name = options->file[0] != '\0' ? options->file : "out.jfr";
    files.is_supplied = fd >= 0;
    files.rotates = options->rotate_size > 0 || options->rotate_period > 0;
    files.keep = options->keep;
    atomic_store(&files.index, 0);
    file_name_time_tag(files.time_tag);
    if (!file_name_expand(files.path, name) || (!files.is_supplied && !avoid_a_name_in_use())) {
        return fail(failure, "the name of the output is too long; choose a shorter one");
    }
    if (files.is_supplied) {
        return borrow(&files.current, fd, failure);
    }
    snprintf(files.draft_path, sizeof files.draft_path, "%s.part", files.path);
    if (!earlier_file_set_aside(files.path, follows_exec, failure)) {
        return false;
    }
    files.current = create(files.path);
    return files.current.is_open ||
           fail(failure, "cannot create %.700s: %s; name a file in a folder that uid %u may write",
                files.path, strerror(errno), geteuid());
}

void destination_close(void) {
    descriptor_close(&files.current);
    descriptor_close(&files.next);
    atomic_store(&files.has_next, false);
}

const char *destination_name(void) {
    return files.path;
}

// For a program that closes every descriptor, as daemons do.
static bool reopen(void) {
    if (files.is_supplied) {
        return false;
    }
    struct descriptor again = open_locked(files.path, O_NONBLOCK);
    if (again.device != files.current.device || again.inode != files.current.inode) {
        descriptor_close(&again);
        return false;
    }
    files.current = again;
    return again.is_open;
}

int destination_write(uint64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if (!descriptor_is_ours(&files.current) && !reopen()) {
            return EBADF;
        }
        const char *rest = (const char *)bytes + done;
        ssize_t count = pwrite(files.current.number, rest, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return count == 0 ? ENOSPC : errno;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

void destination_cut(uint64_t size) {
    if (descriptor_is_ours(&files.current) && ftruncate(files.current.number, (off_t)size) != 0) {
        notice_raise("torn-file", "The file ends in half a write. jfr-read --repair removes that.");
    }
}

static void report_rotation_failure(const char *path) {
    notice_raise("rotation-failed", "A rotation failed at %.200s: %s. The recording goes on.", path,
                 strerror(errno));
}

bool destination_prepare_next(void) {
    if (!files.is_supplied) {
        unlink(files.draft_path);
        files.next = create(files.draft_path);
        atomic_store(&files.has_next, files.next.is_open);
        if (!files.next.is_open) {
            report_rotation_failure(files.draft_path);
        }
    }
    return atomic_load(&files.has_next);
}

void destination_switch(void) {
    descriptor_close(&files.current);
    files.current = files.next;
    files.next.is_open = false;
    atomic_fetch_add(&files.index, 1);
    atomic_store(&files.has_next, false);
}

static bool finished_name(char *out, uint64_t index) {
    char tag[64];
    snprintf(tag, sizeof tag, "%s-%06" PRIu64, files.time_tag, index);
    return file_name_tagged(out, files.path, tag);
}

// By way of a link, the recording's own name always leads to a whole file.
static bool rename_finished_file(const char *finished) {
    struct failure failure;
    return earlier_file_set_aside(finished, false, &failure) &&
           (link(files.path, finished) == 0 || rename(files.path, finished) == 0 ||
            errno == ENOENT);
}

void destination_publish(bool is_whole) {
    if (files.is_supplied) {
        return;
    }
    uint64_t index = destination_index();
    char name[PATH_MAX];
    if (!is_whole) {
        unlink(files.draft_path);
    } else if (!finished_name(name, index - 1) || !rename_finished_file(name) ||
               rename(files.draft_path, files.path) != 0) {
        // The draft is the recording from here on, so no later rotation may replace it.
        report_rotation_failure(files.draft_path);
        files.is_supplied = true;
    } else if (files.keep > 0 && index >= files.keep && finished_name(name, index - files.keep)) {
        unlink(name);
    }
}

uint64_t destination_index(void) {
    return atomic_load(&files.index);
}

bool destination_wants_file(void) {
    return files.is_supplied && files.rotates && !atomic_load(&files.has_next);
}

bool destination_supply(int fd, struct failure *failure) {
    if (!destination_wants_file()) {
        return fail(failure, "the recording does not need another file now");
    }
    bool supplied = borrow(&files.next, fd, failure);
    atomic_store(&files.has_next, supplied);
    return supplied;
}
