#pragma once

// What the manual's fragments may use without declaring it.

#include <algorithm>
#include <atomic>
#include <fstream>
#include <iostream>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <papiary/omp.hpp>
#include <papiary/papiary.hpp>
#include <papiary/profile/read_json.hpp>
#include <papiary/sde.hpp>

void work();

struct Plate {
  void exchange_halo();
  void sweep();
};

extern Plate plate;
extern papiary::Report report;
extern MPI_Comm comm;
extern papiary::EventSet set;
