#include "server/store/log_position.h"

#include <algorithm>

namespace longtail {
namespace {

// How long a wrong clock can run and still be put right.
constexpr Micros kGapMemory = 30 * kDay;
// 2026: a clock that is earlier has been reset, and corrects nothing.
constexpr Micros kEarliest = 20'454 * kDay;

}  // namespace

void LogPosition::Stamp(Record& record, bool may_correct) const {
  const Micros back = wall() - record.time;
  const bool corrects = may_correct && back > kMinute && back <= gap_end - gap_start &&
                        record.time >= gap_start && wall() - gap_end < kGapMemory;
  record.ahead = corrects ? time + 1 - record.time : ahead;
  record.time = std::max(record.time + record.ahead, time + 1);
}

void LogPosition::Pass(const Record& record) {
  const Micros before = wall();
  const bool corrected = record.ahead != ahead;
  ++offset;
  time = record.time;
  ahead = record.ahead;
  if (corrected) {
    gap_end = wall();
  } else if (wall() - before > gap_end - gap_start || wall() - gap_end >= kGapMemory) {
    gap_start = before == 0 ? kEarliest : before;
    gap_end = wall();
  }
}

void LogPosition::DoubtTime() {
  gap_start = kEarliest;
  gap_end = wall() - kGapMemory + kDay;
}

}  // namespace longtail
