// Usage: losses SCENARIO [NUMBER]
// Jobs whose losses are known. Work is CPU time, so it is the same however busy the machine is.

#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <papiary/annotate.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static int rank;
static int size;
static double number;
static char block[1 << 16];
static int plain_file;
static MPI_File mpi_file = MPI_FILE_NULL;

static double cpu_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#define WORK(name)                                             \
  __attribute__((noinline)) void name(double seconds) {        \
    for (double end = cpu_time() + seconds; cpu_time() < end;) \
      for (int i = 0; i < 100000; ++i) __asm__("");            \
  }
WORK(solve)
WORK(refine)
WORK(read_mesh)

static void meet(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void balanced(void) {
  unsigned seed = (unsigned)rank;
  for (int step = 0; step < 10; ++step) {
    solve(0.1 * (0.98 + 0.04 * rand_r(&seed) / RAND_MAX));
    meet();
  }
}

static void one_works(void) {
  if (rank == 0) solve(0.3);
  meet();
}

static void idle_master(void) {
  if (rank != 0) solve(0.6);
  meet();
}

static void two_regions(void) {
  const char* const name = rank == 0 ? "ocean" : "air";
  for (int step = 0; step < 8; ++step) {
    papiary_begin_region(name);
    usleep(rank == 0 ? 120000 : 160000);
    papiary_end_region(name);
    meet();
  }
}

static void uneven_threads(void) {
  for (int step = 0; step < 4; ++step) {
#pragma omp parallel num_threads(2)
    refine(omp_get_thread_num() == 1 ? 0.25 : 0.25 * number);
    meet();
  }
}

static void serial_part(void) {
  read_mesh(0.6);
#pragma omp parallel num_threads(2)
  refine(0.2);
}

static void spinning_threads(void) {
  const double end = MPI_Wtime() + 1.5;
  for (int goes_on = 1; goes_on;) {
#pragma omp parallel
    refine(omp_get_thread_num() == 0 ? 0.002 : 0.0002);
    int own = MPI_Wtime() < end;
    const int other = size - 1 - rank;
    MPI_Sendrecv(&own, 1, MPI_INT, other, 0, &goes_on, 1, MPI_INT, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    goes_on = goes_on && own;
  }
}

// For a second, however fast the disk is. Prints the bytes.
static void write_blocks(void (*write_one)(int place)) {
  long blocks = 0;
  const double end = MPI_Wtime() + 1;
  for (int goes_on = 1; goes_on;) {
    for (int place = 0; place < 16; ++place, ++blocks) write_one(place);
    goes_on = MPI_Wtime() < end;
    if (mpi_file != MPI_FILE_NULL) MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  printf("%ld\n", blocks * (long)sizeof block);
}

__attribute__((noinline)) static void save_block(int place) {
  if (pwrite(plain_file, block, sizeof block, place * (off_t)sizeof block) < 0) abort();
  if (fsync(plain_file) != 0) abort();
}

static void plain_files(void) {
  plain_file = open(rank == 0 ? "out0.dat" : "out1.dat", O_WRONLY | O_CREAT, 0600);
  write_blocks(save_block);
  meet();
}

static void save_through_mpi(int place) {
  MPI_File_write_at(mpi_file, (rank * 16 + place) * (MPI_Offset)sizeof block, block, sizeof block,
                    MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_sync(mpi_file);
}

static void open_together(void) {
  MPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                &mpi_file);
}

static void mpi_files(void) {
  open_together();
  write_blocks(save_through_mpi);
  MPI_File_close(&mpi_file);
}

static void late_for_file(void) {
  if (rank == 1) solve(0.8);
  open_together();
  MPI_File_close(&mpi_file);
}

static void ignore(int signal_number) { (void)signal_number; }

// For a second, while the test holds the lock.
__attribute__((noinline)) static void locked_file(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
  alarm(1);
  flock(open("locked", O_RDONLY), LOCK_EX);
}

static void short_sleeps(void) {
  prctl(PR_SET_TIMERSLACK, 1);
  for (const double end = MPI_Wtime() + 0.6; MPI_Wtime() < end;) usleep(30);
}

static void* save_for_ever(void* unused) {
  for (;;) save_block(0);
  return unused;
}

static void files_beside_work(void) {
  pthread_t writer;
  plain_file = open("out0.dat", O_WRONLY | O_CREAT, 0600);
  pthread_create(&writer, NULL, save_for_ever, NULL);
  solve(0.8);
}

static void files_in_team(void) {
  plain_file = open("out0.dat", O_WRONLY | O_CREAT, 0600);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) write_blocks(save_block);
}

// The input is read again and again, and that is a small part of the kernel's time.
static void page_faults(void) {
  enum { bytes = 1 << 24 };
  plain_file = open("out0.dat", O_RDWR | O_CREAT, 0600);
  save_block(0);
  for (const double end = cpu_time() + 0.8; cpu_time() < end;) {
    if (pread(plain_file, block, sizeof block, 0) < 0) abort();
    char* const memory = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (int i = 0; i < bytes; i += 4096) memory[i] = 1;
    munmap(memory, bytes);
  }
}

static void* work_briefly(void* unused) {
  solve(0.001);
  return unused;
}

static void short_threads(void) {
  pthread_t threads[8];
  for (int step = 0; step < 100; ++step) {
    for (int i = 0; i < 8; ++i) pthread_create(&threads[i], NULL, work_briefly, NULL);
    for (int i = 0; i < 8; ++i) pthread_join(threads[i], NULL);
  }
}

static void sleepy_poll(void) {
  if (rank == 0) {
    solve(1);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    return;
  }
  for (int there = 0; !there; usleep(1000))
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &there, MPI_STATUS_IGNORE);
  MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// With `number` nanoseconds of work between the probes. Prints the part of a turn that a bare probe
// is.
static void polls(void) {
  enum { turns = 1 << 22, probes = 100000 };
  int there = 0;
  double start = cpu_time();
  for (int i = 0; i < turns; ++i) __asm__("");
  const int work = (int)(number * 1e-9 * turns / (cpu_time() - start));
  start = cpu_time();
  for (int i = 0; i < probes; ++i) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &there, MPI_STATUS_IGNORE);
  const double probe = (cpu_time() - start) / probes;
  papiary_begin_region("loop");
  start = cpu_time();
  for (int turn = 0; turn < 5 * probes; ++turn) {
    for (int i = 0; i < work; ++i) __asm__("");
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &there, MPI_STATUS_IGNORE);
  }
  papiary_end_region("loop");
  printf("%f\n", 5 * probes * probe / (cpu_time() - start));
}

static void nothing(void) { solve(0.2); }

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"balanced", balanced},
                   {"one_works", one_works},
                   {"idle_master", idle_master},
                   {"two_regions", two_regions},
                   {"threads", uneven_threads},
                   {"serial_part", serial_part},
                   {"spinning", spinning_threads},
                   {"files", plain_files},
                   {"mpi_files", mpi_files},
                   {"late_for_file", late_for_file},
                   {"sleepy_poll", sleepy_poll},
                   {"polls", polls},
                   {"files_beside_work", files_beside_work},
                   {"files_in_team", files_in_team},
                   {"page_faults", page_faults},
                   {"short_threads", short_threads},
                   {"locked_file", locked_file},
                   {"short_sleeps", short_sleeps},
                   {"late_start", nothing}};
  number = argc > 2 ? atof(argv[2]) : 0;
  const char* const open_mpi_rank = getenv("OMPI_COMM_WORLD_RANK");
  const char* const early_rank = open_mpi_rank != NULL ? open_mpi_rank : getenv("PMI_RANK");
  if (strcmp(argv[1], "late_start") == 0 && atoi(early_rank) == 1) read_mesh(1.5);
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (strcmp(argv[1], scenarios[i].name) == 0) scenarios[i].run();
  }
  return MPI_Finalize();
}
