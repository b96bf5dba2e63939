#pragma once

// What the kernel tells of a sampled thread.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <papiary/papi/detail/runtime/machine.hpp>
#include <string>
#include <string_view>
#include <variant>

#include "link/connection.hpp"
#include "sampling/mappings.hpp"
#include "sampling/registers.hpp"

namespace command::sampling {

struct Sample {
  std::uint64_t count = 0;  // Of the thread's event, so far.
  Registers registers{};
  std::string stack{};  // From the stack pointer up; empty if the callers cannot be found.
};

struct Exec {};

// A thread has started, in this process or in a new one.
struct Birth {
  pid_t process = 0;
};

struct Loss {
  std::uint64_t records = 0;
};

struct Throttle {};

struct Record {
  Nanoseconds time = 0;
  std::variant<std::monostate, Sample, Mapping, Exec, Birth, Loss, Throttle> news{};
};

inline constexpr std::size_t sampled_stack = 8192;
inline constexpr std::size_t largest_record = sampled_stack + 512;

// Sets the event up to write the records that `parse` takes.
inline void ask_for_records(perf_event_attr& event) noexcept {
  event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
  event.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
  event.mmap = event.mmap2 = event.comm = event.comm_exec = event.task = 1;
  event.sample_id_all = event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  if constexpr (sampled_registers != 0) {
    event.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    event.sample_regs_user = sampled_registers;
    event.sample_stack_user = sampled_stack;
  }
}

// A record's fields, one after another. Past the end they are 0.
struct Fields {
  std::string_view rest;

  std::string_view bytes(std::size_t size) noexcept {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }

  template <class Field = std::uint64_t>
  Field next() noexcept {
    Field field{};
    bytes(sizeof field).copy(reinterpret_cast<char*>(&field), sizeof field);
    return field;
  }
};

inline Record parse_sample(Fields fields) {
  Sample sample;
  sample.registers[program_counter] = fields.next();
  const auto time = fields.next<Nanoseconds>();
  sample.count = fields.next();
  fields.next();  // The time for which the event has run.
  if (fields.next() == PERF_SAMPLE_REGS_ABI_64) {
    for (const std::size_t number : order_of_registers) sample.registers[number] = fields.next();
    const std::string_view room = fields.bytes(fields.next());
    sample.stack = room.substr(0, fields.next());
  }
  return {time, std::move(sample)};
}

inline Mapping parse_mapping(Fields fields) {
  Mapping mapping;
  fields.next();  // The process and the thread.
  mapping.start = fields.next();
  mapping.end = mapping.start + fields.next();
  mapping.offset = fields.next();
  fields.next();  // The device.
  mapping.inode = fields.next();
  fields.bytes(16);  // The inode's generation, the rights and the flags.
  mapping.path = fields.rest.substr(0, fields.rest.find('\0'));
  return mapping;
}

inline Record parse(std::string_view bytes) {
  Fields fields{bytes};
  const auto header = fields.next<perf_event_header>();
  if (header.type == PERF_RECORD_SAMPLE) return parse_sample(fields);
  Record record{Fields{bytes.substr(bytes.size() - sizeof(Nanoseconds))}.next<Nanoseconds>()};
  if (header.type == PERF_RECORD_MMAP2) {
    record.news = parse_mapping(fields);
  } else if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    record.news = Exec{};
  } else if (header.type == PERF_RECORD_FORK) {
    record.news = Birth{fields.next<pid_t>()};
  } else if (header.type == PERF_RECORD_LOST) {
    fields.next();  // The event's number.
    record.news = Loss{fields.next()};
  } else if (header.type == PERF_RECORD_THROTTLE) {
    record.news = Throttle{};
  }
  return record;
}

}  // namespace command::sampling
