#pragma once

#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/time.h"

namespace longtail {

// The RocksDB in a data directory, which it holds against other processes. Thread-safe.
class Database {
 public:
  // Its column families; docs/storage.md gives their keys and values.
  enum Table : uint8_t { kMeta, kLog, kSnapshots, kEventIds, kDecisions, kDecisionIndex };

  static constexpr size_t kTables = 6;

  static std::string PathIn(const std::string& data_directory) { return data_directory + "/store"; }

  // Creates it if need be.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& path);

  Database() = default;
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  rocksdb::DB* operator->() const { return db_.get(); }

  rocksdb::ColumnFamilyHandle* operator[](Table table) const { return tables_[table]; }

  std::unique_ptr<rocksdb::Iterator> Scan(Table table,
                                          const rocksdb::ReadOptions& options = {}) const {
    return std::unique_ptr<rocksdb::Iterator>(db_->NewIterator(options, tables_[table]));
  }

  enum class Durability : uint8_t {
    kNone,     // Until the table is flushed, a crash loses it.
    kProcess,  // It outlives the process.
    kMachine,  // It outlives a power cut.
  };
  absl::Status Write(rocksdb::WriteBatch& batch, Durability durability) const;

  // Deletes a table's keys before `end`, and takes their bytes off the disk.
  absl::Status DropBefore(Table table, const rocksdb::Slice& end) const;

  // Rewrites a table's files, up to `end` if it is given, without what has been deleted.
  absl::Status Compact(Table table, const rocksdb::Slice* end) const;

  // Lets compaction drop the entries from before this log time, of the event ids or the index.
  void Expire(Table table, Micros before) { expiries_[table].before = before; }

  // Lets writes go on after the disk was full, if it no longer is.
  absl::Status Mend() const;

  // Puts every table on disk, which lets the write-ahead log go.
  absl::Status Flush() const;

 private:
  // For a table whose values start with a time.
  struct Expiry : rocksdb::CompactionFilter {
    bool Filter(int level, const rocksdb::Slice& key, const rocksdb::Slice& value,
                std::string* new_value, bool* changed) const override;
    const char* Name() const override { return "Expiry"; }

    std::atomic<Micros> before = 0;
  };

  std::array<Expiry, kTables> expiries_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> tables_;
};

// DATA_LOSS for damage, and UNAVAILABLE for any other failure.
absl::Status ToStatus(const rocksdb::Status& status);

}  // namespace longtail
