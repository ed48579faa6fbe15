// Loads a plug-in, uses it from two threads and unloads it, more often than there are keys for
// thread-local data. Prints what the process holds after a few rounds, and again at the end.
// Usage: host PLUGIN MODEL

#define _XOPEN_SOURCE 600

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 1100 };

static int (*works)(const char* model);
static const char* model;
static pthread_barrier_t turn;

static void require(int holds, const char* fault) {
  if (holds) return;
  fprintf(stderr, "%s\n", fault);
  exit(1);
}

// It outlives each copy of the plug-in, as a host's threads do.
static void* other_thread(void* unused) {
  for (int round = 0; round < ROUNDS; ++round) {
    pthread_barrier_wait(&turn);
    require(works(model), "the plug-in failed on the other thread");
    pthread_barrier_wait(&turn);
  }
  pthread_barrier_wait(&turn);
  return unused;
}

static int entries(const char* path) {
  DIR* folder = opendir(path);
  int count = -2;
  while (folder != NULL && readdir(folder) != NULL) ++count;
  require(folder != NULL && closedir(folder) == 0, path);
  return count;
}

static void print_holdings(void) {
  usleep(100000);  // A joined thread is listed until the kernel has finished with it.
  const struct mallinfo2 heap = mallinfo2();
  printf("%d %d %zu\n", entries("/proc/self/task"), entries("/proc/self/fd"),
         heap.uordblks + heap.hblkhd);
}

int main(int argc, char** argv) {
  require(argc == 3, "usage: host PLUGIN MODEL");
  model = argv[2];
  setvbuf(stdout, NULL, _IONBF, 0);
  pthread_t other;
  pthread_barrier_init(&turn, NULL, 2);
  require(pthread_create(&other, NULL, other_thread, NULL) == 0, "cannot start a thread");
  for (int round = 1; round <= ROUNDS; ++round) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    require(plugin != NULL, "cannot load the plug-in");
    *(void**)&works = dlsym(plugin, "plugin_works");
    require(works(model), "the plug-in failed");
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    require(dlclose(plugin) == 0, "cannot unload the plug-in");
    require(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == NULL, "the plug-in is still loaded");
    require(dlopen("libtenon.so", RTLD_NOW | RTLD_NOLOAD) == NULL, "Tenon is still loaded");
    if (round == 100 || round == ROUNDS) print_holdings();
  }
  pthread_barrier_wait(&turn);
  return pthread_join(other, NULL);
}
