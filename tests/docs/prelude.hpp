#pragma once

// What the manual's fragments may use without declaring it.

#include <chrono>
#include <fstream>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <papiary/papiary.hpp>

namespace opt = papiary::opt;

void work();

extern MPI_Comm comm;
extern papiary::EventSet set;
