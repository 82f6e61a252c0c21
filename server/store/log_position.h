#pragma once

#include "core/engine/records.h"

namespace longtail {

// How far the log has got.
//
// Log time orders the records and never goes back. It starts as the wall clock, and follows it when
// it jumps ahead. If that turns out to be a mistake, log time carries on from where it is, and
// stays `ahead` of the wall clock from then on.
struct LogPosition {
  // Gives a record its log time. Its `time` is the wall clock's on entry. A clock that
  // `may_correct` is believed if it takes back a recent jump; any other that is behind leaves log
  // time to creep.
  void Stamp(Record& record, bool may_correct = true) const;
  // Moves past a record that has been stamped.
  void Pass(const Record& record);
  // For data that has no record of its gaps: its next record may show that its time was wrong.
  void DoubtTime();

  Micros wall() const { return time - ahead; }

  uint64_t offset = 0;  // Of the next record.
  Micros time = 0;      // Of the last.
  Micros horizon = 0;   // Decisions from before this have expired.
  // Of the next message in a cluster's topic, with a hash of the one before. Zero on one node.
  uint64_t topic_offset = 0;
  uint64_t topic_hash = 0;
  uint64_t lineage = 0;  // The same in all copies of one cluster's data, whatever their topic.
  Micros ahead = 0;
  // The longest recent gap between two records, by the wall clock: a pause, or else a jump.
  Micros gap_start = 0;
  Micros gap_end = 0;
};

}  // namespace longtail
