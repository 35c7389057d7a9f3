// However the program ends, so does the job, with its status. The workers run
// none of the program, and sleep while rank 0 does.
//
// REQUIRES: openmpi, mpich
// RUN: %mpi-cc %s -pthread -o %t
// RUN: %python %S/Inputs/endings.py %launch %t | FileCheck %s

// CHECK:      openmpi return: status 0, constructor 2997 destructor
// CHECK-NEXT: openmpi exit: status 42, constructor 2997 destructor
// CHECK-NEXT: openmpi thread: status 43, constructor 2997 destructor
// CHECK-NEXT: openmpi outlive: status 0, constructor 2997 2997 destructor
// CHECK-NEXT: openmpi quick: status 0, constructor 2997{{$}}
// CHECK-NEXT: openmpi abort: signal 6, constructor 2997{{$}}
// CHECK-NEXT: openmpi lost: signal 9, constructor 2997{{$}}
// CHECK-NEXT: openmpi children: status 0, constructor 2997 2997 constructor 2997 destructor destructor
// CHECK-NEXT: openmpi idle: status 0, constructor 2997 asleep 2997 destructor
// CHECK-NEXT: mpich return: status 0, constructor 2997 destructor
// CHECK-NEXT: mpich exit: status 42, constructor 2997 destructor
// CHECK-NEXT: mpich thread: status 43, constructor 2997 destructor
// CHECK-NEXT: mpich outlive: status 0, constructor 2997 2997 destructor
// CHECK-NEXT: mpich quick: status 0, constructor 2997{{$}}
// CHECK-NEXT: mpich abort: signal 6, constructor 2997{{$}}
// CHECK-NEXT: mpich lost: signal 9, constructor 2997{{$}}
// CHECK-NEXT: mpich children: status 0, constructor 2997 2997 constructor 2997 destructor destructor
// CHECK-NEXT: mpich idle: status 0, constructor 2997 asleep 2997 destructor

// Without mpirun the program just runs, and loads no MPI.
// RUN: env LD_DEBUG=files %t return 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALONE --implicit-check-not=libmpi
// RUN: env WEFT_DEVICE=mpi not %t return 2>&1 | FileCheck %s --check-prefix=ABSENT
// ALONE: 2997
// ABSENT: weft: error: WEFT_DEVICE=mpi: the program was not started by mpirun

// Under the wrong launcher, every rank would run the whole program.
// RUN: env WEFT_MPI=mpich UCX_TLS=self not %launch openmpi 2 %t return 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WRONG --implicit-check-not=2997
// WRONG: weft: error: Weft's library for MPICH does not work with this launcher

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double Values[1000];

__attribute__((constructor)) static void first(void) { puts("constructor"); }
__attribute__((destructor)) static void last(void) { puts("destructor"); }

static void compute(void) {
  for (int i = 0; i < 1000; i++)
    Values[i] = 3.0 * i;
  printf("%g\n", Values[999]);
  fflush(stdout);
}

static void *leave(void *unused) { exit(43); }

static void *carryOn(void *unused) {
  compute();
  return NULL;
}

/// The other child of this job's launcher.
static pid_t findWorker(void) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());
  FILE *list = fopen(path, "r");
  for (pid_t child; list && fscanf(list, "%d", &child) == 1;)
    if (child != getpid())
      return child;
  exit(99);
}

static double countSeconds(pid_t process) {
  clockid_t clock;
  struct timespec used;
  if (clock_getcpuclockid(process, &clock) || clock_gettime(clock, &used))
    exit(99);
  return used.tv_sec + used.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  compute();
  const char *how = argv[1];
  if (!strcmp(how, "exit"))
    exit(42);
  if (!strcmp(how, "quick"))
    quick_exit(0);
  if (!strcmp(how, "abort"))
    abort();
  if (!strcmp(how, "thread")) {
    pthread_t thread;
    pthread_create(&thread, NULL, leave, NULL);
    pthread_join(thread, NULL);
  }
  if (!strcmp(how, "outlive")) {
    pthread_t thread;
    pthread_create(&thread, NULL, carryOn, NULL);
    pthread_exit(NULL);
  }
  if (!strcmp(how, "lost")) {
    kill(findWorker(), SIGKILL);
    compute();
  }
  if (!strcmp(how, "children")) {
    if (fork() == 0) {
      compute();
      execl(argv[0], argv[0], "return", NULL);
    }
    wait(NULL);
  }
  if (!strcmp(how, "idle")) {
    double before = countSeconds(findWorker());
    usleep(400000);
    puts(countSeconds(findWorker()) - before < 0.1 ? "asleep" : "spinning");
    // As the launcher would, for a program that saves its state on request.
    kill(findWorker(), SIGUSR1);
    compute();
  }
}
