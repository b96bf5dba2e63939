#pragma once

// What the manual's fragments may use without declaring it.

#include <chrono>
#include <fstream>
#include <iostream>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <papiary/papiary.hpp>
#include <papiary/profile/read_json.hpp>

namespace opt = papiary::opt;

void work();

struct Plate {
  void fill();
  void exchange_halo();
  void sweep();
  void advance();
};

extern Plate plate;
extern papiary::Report report;
extern int rank;
extern MPI_Comm comm;
extern papiary::EventSet set;
