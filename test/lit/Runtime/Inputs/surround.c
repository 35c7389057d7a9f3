// Runs workload.c in the surroundings that the argument names, and fails unless
// it always gives the checksum that it gives with Weft's code switched off.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static double (*Work)(void *);
static size_t Bytes;
static double Expected;

static void require(int Holds, const char *What) {
  if (!Holds) {
    fprintf(stderr, "failed: %s\n", What);
    _exit(1);
  }
}

static void *load(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  require(Library != NULL, "dlopen");
  Work = dlsym(Library, "work");
  Bytes = *(size_t *)dlsym(Library, "WorkBytes");
  return Library;
}

static void *compute(void *Rounds) {
  void *Memory = malloc(Bytes);
  for (long Round = 0; Round < (long)Rounds; ++Round)
    require(Work(Memory) == Expected, "the checksum");
  free(Memory);
  return NULL;
}

static void *HandlerMemory;
static pid_t MainThread;
static volatile sig_atomic_t Signals, ComputesInHandler;

static void handle(int Signal) {
  require(gettid() == MainThread, "the program's own thread gets signals");
  if (ComputesInHandler-- > 0)
    require(Work(HandlerMemory) == Expected, "the checksum in a handler");
  ++Signals;
}

static int countThreads(void) {
  char Line[256];
  int Count = 0;
  FILE *Status = fopen("/proc/self/status", "r");
  while (fgets(Line, sizeof Line, Status))
    sscanf(Line, "Threads: %d", &Count);
  fclose(Status);
  return Count;
}

static void underSignals(void) {
  HandlerMemory = malloc(Bytes);
  MainThread = gettid();
  signal(SIGALRM, handle);
  ComputesInHandler = 1;
  raise(SIGALRM);
  require(countThreads() == 1, "a handler starts no threads");
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
  while (Signals < 200) {
    ComputesInHandler = 1;
    compute((void *)1);
  }
  require(countThreads() > 1, "the program has had workers");
}

static void forkWhileComputing(void) {
  pthread_t Other;
  pthread_create(&Other, NULL, compute, (void *)40);
  for (int Round = 0; Round < 8; ++Round) {
    int Status;
    pid_t Child = fork();
    compute((void *)1);
    if (Child == 0)
      _exit(0);
    require(waitpid(Child, &Status, 0) == Child && Status == 0, "the child");
  }
  pthread_join(Other, NULL);
}

static void computeOnce(void) { compute((void *)1); }

static void forkWithHandlers(void) {
  int Status;
  compute((void *)1);
  if (fork() == 0)
    _exit(0);
  require(wait(&Status) > 0 && Status == 0, "the child");
}

/// Computing is no cancellation point, nor is the end of the thread.
static void *computeWhenCancelled(void *Result) {
  pthread_cancel(pthread_self());
  compute((void *)1);
  return Result;
}

static void withPendingCancellation(void) {
  pthread_t Other;
  void *Result;
  pthread_create(&Other, NULL, computeWhenCancelled, &Other);
  pthread_join(Other, &Result);
  require(Result == &Other, "the thread's result");
}

static void fromThreads(void) {
  pthread_t Others[2];
  compute((void *)2);
  for (int N = 0; N < 2; ++N)
    pthread_create(&Others[N], NULL, compute, (void *)2);
  for (int N = 0; N < 2; ++N)
    pthread_join(Others[N], NULL);
}

/// Each child may map a little more than the one before.
static void withLittleMemory(void) {
  void *Memory = malloc(Bytes);
  long Pages = 0;
  require(fscanf(fopen("/proc/self/statm", "r"), "%ld", &Pages) == 1, "statm");
  for (long Spare = 200 << 10; Spare < 80 << 20; Spare += Spare / 5) {
    int Status;
    if (fork() == 0) {
      rlim_t Limit = Pages * getpagesize() + Spare;
      setrlimit(RLIMIT_AS, &(struct rlimit){Limit, Limit});
      _exit(Work(Memory) != Expected);
    }
    wait(&Status);
    if (Status != 0)
      fprintf(stderr, "with %ld bytes to spare\n", Spare);
    require(Status == 0, "the run with little memory");
  }
}

int main(int Argc, char **Argv) {
  void *Library = load("./plain.so"), *Memory = malloc(Bytes);
  Expected = Work(Memory);
  free(Memory);
  if (strcmp(Argv[2], "handlers") == 0)
    pthread_atfork(computeOnce, computeOnce, computeOnce);
  Library = load(Argv[1]);
  if (strcmp(Argv[2], "signals") == 0)
    underSignals();
  else if (strcmp(Argv[2], "fork") == 0)
    forkWhileComputing();
  else if (strcmp(Argv[2], "handlers") == 0)
    forkWithHandlers();
  else if (strcmp(Argv[2], "cancel") == 0)
    withPendingCancellation();
  else if (strcmp(Argv[2], "threads") == 0)
    fromThreads();
  else if (strcmp(Argv[2], "memory") == 0)
    withLittleMemory();
  else
    for (int Round = 0; Round < 5; ++Round) {
      compute((void *)1);
      dlclose(Library);
      require(!dlopen(Argv[1], RTLD_NOW | RTLD_NOLOAD), "the library is gone");
      Library = load(Argv[1]);
    }
}
