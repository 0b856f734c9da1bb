// A program that does to its process what daemons and launchers do, one step for each argument.
#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), exit(9)))

#ifdef THREAD_LOCAL_BYTES
__thread volatile char thread_local_bytes[THREAD_LOCAL_BYTES];
#endif
void *volatile kept;

static void list_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] != '.' && atoi(entry->d_name) != dirfd(folder)) {
            printf("%s ", entry->d_name);
        }
    }
    closedir(folder);
    puts("are open");
}

// So many mappings that the agent has a notice to give.
static void map_briefly(void) {
    for (int i = 0; i < 3000; i++) {
        munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
    }
}

static void reuse_standard_error(void) {
    close(STDERR_FILENO);
    CHECK(open("data", O_WRONLY | O_CREAT, 0600) == STDERR_FILENO);
}

// As setpriv does it: only this thread keeps its capabilities through the change of user.
static void become_nobody(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    CHECK(syscall(SYS_capget, &header, sets) == 0);
    CHECK(prctl(PR_SET_KEEPCAPS, 1) == 0);
    CHECK(setresuid(65534, 65534, 65534) == 0);
    CHECK(syscall(SYS_capset, &header, sets) == 0);
    CHECK(setresgid(65534, 65534, 65534) == 0);
}

static void fork_and_wait(void) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void take_mebibytes(int count) {
    while (count-- > 0) {
        CHECK((kept = malloc(1 << 20)) != NULL);
    }
}

static void take_step(const char *step) {
    if (strcmp(step, "leak") == 0) {
        kept = malloc(70001);
    } else if (strcmp(step, "wait") == 0) {
        puts("waiting");
        CHECK(getchar() == '\n');
    } else if (strcmp(step, "list") == 0) {
        list_descriptors();
    } else if (strcmp(step, "close") == 0) {
        for (int fd = 3; fd < 1024; fd++) {
            close(fd);
        }
    } else if (strcmp(step, "map") == 0) {
        map_briefly();
    } else if (strcmp(step, "reuse-stderr") == 0) {
        reuse_standard_error();
    } else if (strcmp(step, "nobody") == 0) {
        become_nobody();
    } else if (strcmp(step, "user-namespace") == 0) {
        CHECK(unshare(CLONE_NEWUSER) == 0);
    } else if (strcmp(step, "pid-namespace") == 0) {
        CHECK(unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0);
    } else if (strcmp(step, "zone") == 0) {
        struct tm local;
        setenv("TZ", "XYZ-5", 1);
        printf("hour %d\n", localtime_r(&(time_t){0}, &local)->tm_hour);
    } else if (strcmp(step, "fork") == 0) {
        fork_and_wait();
    } else {
        CHECK(atoi(step) > 0);
        take_mebibytes(atoi(step));
    }
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < argc; i++) {
        take_step(argv[i]);
    }
    puts("done");
}
