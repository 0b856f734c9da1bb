#include "output/destination.h"

#include "base/descriptor.h"
#include "base/notice.h"
#include "output/earlier_file.h"
#include "output/file_name.h"
#include "output/watched_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FILE_MODE = 0644,
    OPEN_FLAGS = O_RDWR | O_CLOEXEC | O_NOFOLLOW
};

static struct {
    atomic_bool has_next;
    atomic_bool is_lost;
    atomic_bool has_moved;
    atomic_bool is_supplied;
    bool path_is_known; // It leads to the file from inside this process too.
    struct watched_file watched;
    bool rotates;
    uint64_t keep;
    atomic_uint_fast64_t index;
    char time_tag[TIME_TAG_SIZE];
    char path[PATH_MAX];
    char pattern[PATH_MAX]; // As given.
    bool has_pid_tag;
    char draft_path[PATH_MAX + sizeof ".part"];
} files;

// The lock tells other recorders that the file is in use.
static bool create(enum descriptor descriptor, const char *path) {
    if (!descriptor_adopt(descriptor, open(path, OPEN_FLAGS | O_CREAT | O_EXCL, FILE_MODE))) {
        return false;
    }
    flock(descriptor_number(descriptor), LOCK_EX | LOCK_NB);
    return true;
}

static bool with_pid_tag(char *out, const char *path) {
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    return file_name_tagged(out, path, pid);
}

static bool tag_name_with_pid(char wanted[PATH_MAX]) {
    memcpy(wanted, files.path, PATH_MAX);
    files.has_pid_tag = true;
    return with_pid_tag(files.path, wanted);
}

// JVMs that share their options, as through JAVA_TOOL_OPTIONS, must all still start.
static bool avoid_a_name_in_use(void) {
    char wanted[PATH_MAX];
    if (!earlier_file_is_in_use(files.path)) {
        return true;
    }
    bool fits = tag_name_with_pid(wanted);
    notice_raise("name-in-use",
                 "Another process is recording to %.170s, so this one writes %.170s.", wanted,
                 files.path);
    return fits;
}

// A launcher may have made the file as root, in a folder where its user cannot move that aside.
static bool free_the_name(bool follows_exec, struct failure *failure) {
    char wanted[PATH_MAX];
    if (earlier_file_set_aside(files.path, follows_exec, failure)) {
        return true;
    }
    if (errno != EPERM || !tag_name_with_pid(wanted)) {
        return false;
    }
    notice_raise("name-in-use", "%.170s is another user's, so this process writes %.170s.", wanted,
                 files.path);
    return earlier_file_set_aside(files.path, follows_exec, failure);
}

static bool borrow(enum descriptor into, int fd, struct failure *failure) {
    struct stat status;
    int flags = fcntl(fd, F_GETFL);
    // Under O_APPEND, Linux appends whatever the offset, so no header could be updated.
    if (fd < 0 || flags < 0 || (flags & O_ACCMODE) == O_RDONLY || (flags & O_APPEND) != 0 ||
        fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size != 0) {
        return fail(failure, "the output must be an empty regular file that is open for writing, "
                             "and not for appending");
    }
    return descriptor_adopt(into, fcntl(fd, F_DUPFD_CLOEXEC, 0)) ||
           fail(failure, "cannot keep the output open: %s", strerror(errno));
}

static bool start(const struct options *options, struct failure *failure) {
    int fd = options->output_fd;
    const char *name = options->file[0] != '\0' ? options->file : "out.jfr";
    files.is_supplied = fd >= 0;
    files.rotates = options_rotate(options);
    files.keep = options->keep;
    atomic_store(&files.index, 0);
    files.is_lost = files.has_moved = files.has_pid_tag = false;
    snprintf(files.pattern, sizeof files.pattern, "%s", name);
    file_name_time_tag(files.time_tag);
    if (!file_name_expand(files.path, name, 0) || (!files.is_supplied && !avoid_a_name_in_use())) {
        return fail(failure, "the name of the output is too long; choose a shorter one");
    }
    if (files.is_supplied) {
        files.path_is_known = watched_file_is_at(fd, files.path);
        return borrow(DESCRIPTOR_OUTPUT, fd, failure);
    }
    files.path_is_known = true;
    if (!free_the_name(options->follows_exec, failure)) {
        return false;
    }
    snprintf(files.draft_path, sizeof files.draft_path, "%s.part", files.path);
    return create(DESCRIPTOR_OUTPUT, files.path) ||
           fail(failure, "cannot create %.700s: %s; name a file in a folder that uid %u may write",
                files.path, strerror(errno), geteuid());
}

void destination_close(void) {
    descriptor_close(DESCRIPTOR_OUTPUT);
    descriptor_close(DESCRIPTOR_NEXT_OUTPUT);
    atomic_store(&files.has_next, false);
}

const struct part destination_part = {.start = start, .stop = destination_close};

void destination_remove(void) {
    if (!files.is_supplied) {
        unlink(files.path);
    }
}

const char *destination_name(void) {
    return files.has_moved ? files.watched.link : files.path;
}

void destination_watch(void) {
    watched_file_begin(&files.watched, descriptor_number(DESCRIPTOR_OUTPUT));
}

// Where the agent has no descriptors of its own, a daemon closes ours with all the rest.
static int output_number(void) {
    int number = descriptor_number(DESCRIPTOR_OUTPUT);
    if (number >= 0 || !files.path_is_known) {
        return number;
    }
    number = open(files.path, OPEN_FLAGS | O_NONBLOCK);
    if (!descriptor_recover(DESCRIPTOR_OUTPUT, number)) {
        return -1;
    }
    number = descriptor_number(DESCRIPTOR_OUTPUT);
    flock(number, LOCK_EX | LOCK_NB);
    return number;
}

// The kernel answers a write beyond the limit with a signal that ends the program.
static bool is_within_limit(uint64_t end) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || end <= limit.rlim_cur;
}

int destination_write(uint64_t offset, const void *bytes, size_t size) {
    if (!is_within_limit(offset + size)) {
        return EFBIG;
    }
    for (size_t done = 0; done < size;) {
        int number = output_number();
        if (number < 0) {
            return EBADF;
        }
        const char *rest = (const char *)bytes + done;
        ssize_t count = pwrite(number, rest, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return count == 0 ? ENOSPC : errno;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

void destination_truncate(uint64_t size) {
    int number = descriptor_number(DESCRIPTOR_OUTPUT);
    if (number >= 0 && ftruncate(number, (off_t)size) != 0) {
        notice_raise("torn-file", "The file ends in half a write. jfr-read --repair removes that.");
    }
}

const char *destination_explain(int error) {
    return error == EBADF       ? "the program closed it"
           : error == ETIMEDOUT ? "the writer stood still for too long"
           : error == EFBIG ? "File too large for the process's limit (ulimit -f), or for its disk"
                            : strerror(error);
}

static bool replace_deleted(void) {
    files.has_moved = false;
    if (atomic_load(&files.has_next)) {
        destination_switch();
        return true;
    }
    if (!files.path_is_known || !create(DESCRIPTOR_OUTPUT, files.path)) {
        return false;
    }
    atomic_fetch_add(&files.index, 1);
    return true;
}

bool destination_replace_if_spoiled(uint64_t size) {
    int number = output_number();
    enum file_fate fate = watched_file_fate(&files.watched, number, size);
    bool is_replaced = false;
    if (fate == FILE_MOVED) {
        files.has_moved = strcmp(files.watched.link, files.path) != 0 && !files.rotates;
    } else if (fate == FILE_DELETED) {
        is_replaced = replace_deleted();
        files.is_lost = !is_replaced;
    } else if (fate == FILE_TRUNCATED) {
        is_replaced = ftruncate(number, 0) == 0;
        atomic_fetch_add(&files.index, is_replaced);
    }
    if (fate == FILE_MOVED && files.has_moved) {
        notice_raise("file-moved", "%.170s was moved, and the recording goes on in %.170s.",
                     files.path, files.watched.link);
    } else if (is_replaced) {
        notice_raise(fate == FILE_DELETED ? "file-deleted" : "file-truncated",
                     "%.200s was %s during the recording, and was begun again. It holds every "
                     "block that is not freed, but no earlier events.",
                     destination_name(), fate == FILE_DELETED ? "deleted" : "truncated");
    }
    return is_replaced;
}

bool destination_is_lost(void) {
    return files.is_lost;
}

static void report_rotation_failure(const char *path) {
    notice_raise("rotation-failed", "A rotation failed at %.200s: %s. The recording goes on.", path,
                 strerror(errno));
}

bool destination_prepare_next(void) {
    if (!files.is_supplied) {
        unlink(files.draft_path);
        atomic_store(&files.has_next, create(DESCRIPTOR_NEXT_OUTPUT, files.draft_path));
        if (!atomic_load(&files.has_next)) {
            report_rotation_failure(files.draft_path);
        }
    }
    return atomic_load(&files.has_next);
}

void destination_switch(void) {
    descriptor_move(DESCRIPTOR_OUTPUT, DESCRIPTOR_NEXT_OUTPUT);
    files.is_lost = false;
    atomic_fetch_add(&files.index, 1);
    atomic_store(&files.has_next, false);
}

// In the folder of the first file, wherever the program has gone since.
static bool numbered_name(char *out, uint64_t index) {
    char expanded[PATH_MAX];
    char name[PATH_MAX];
    const char *slash = strrchr(files.path, '/');
    int folder_length = slash != NULL ? (int)(slash + 1 - files.path) : 0;
    if (!file_name_expand(expanded, files.pattern, index)) {
        return false;
    }
    slash = strrchr(expanded, '/');
    return snprintf(files.has_pid_tag ? name : out, PATH_MAX, "%.*s%s", folder_length, files.path,
                    slash != NULL ? slash + 1 : expanded) < PATH_MAX &&
           (!files.has_pid_tag || with_pid_tag(out, name));
}

static bool finished_name(char *out, uint64_t index) {
    if (file_name_count(files.pattern) > 0) {
        return numbered_name(out, index);
    }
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

static bool name_the_draft(uint64_t index) {
    char name[PATH_MAX] = "";
    struct failure failure;
    uint64_t count = file_name_count(files.pattern);
    if (count == 0) {
        return finished_name(name, index - 1) && rename_finished_file(name) &&
               rename(files.draft_path, files.path) == 0;
    }
    // Once the numbers have gone round, the file that has the name is this recording's own.
    if (!numbered_name(name, index) ||
        (index < count && !earlier_file_set_aside(name, false, &failure)) ||
        rename(files.draft_path, name) != 0) {
        return false;
    }
    memcpy(files.path, name, PATH_MAX);
    return true;
}

static bool keeps_too_many(uint64_t index) {
    uint64_t count = file_name_count(files.pattern);
    return files.keep > 0 && index >= files.keep && (count == 0 || files.keep < count);
}

void destination_publish(bool is_whole) {
    if (files.is_supplied) {
        return;
    }
    uint64_t index = destination_index();
    char name[PATH_MAX];
    if (!is_whole) {
        unlink(files.draft_path);
    } else if (!name_the_draft(index)) {
        // The draft is the recording from here on, so no later rotation may replace it.
        report_rotation_failure(files.draft_path);
        files.is_supplied = true;
    } else if (keeps_too_many(index) && finished_name(name, index - files.keep)) {
        unlink(name);
    }
}

uint64_t destination_index(void) {
    return atomic_load(&files.index);
}

bool destination_wants_file(void) {
    return ((files.is_supplied && files.rotates) || files.is_lost) && !atomic_load(&files.has_next);
}

bool destination_supply(int fd, struct failure *failure) {
    if (!destination_wants_file()) {
        return fail(failure, "the recording does not need another file now");
    }
    bool supplied = borrow(DESCRIPTOR_NEXT_OUTPUT, fd, failure);
    atomic_store(&files.has_next, supplied);
    return supplied;
}
