#include "server/store/database.h"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <spdlog/spdlog.h>

#include <filesystem>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "server/store/encoding.h"

namespace longtail {
namespace {

namespace fs = std::filesystem;

constexpr size_t kIndexPrefix = 16;

// In place of a file of its own, on which RocksDB 7.8 aborts once a write to it has failed.
class Logger : public rocksdb::Logger {
 public:
  Logger() : rocksdb::Logger(rocksdb::WARN_LEVEL) {}

  void Logv(const char* /*format*/, va_list /*values*/) override {}
  void Logv(rocksdb::InfoLogLevel level, const char* format, va_list values) override {
    if (level < rocksdb::WARN_LEVEL || level == rocksdb::HEADER_LEVEL) return;
    std::array<char, 1024> text{};
    std::ignore = vsnprintf(text.data(), text.size(), format, values);
    spdlog::log(level == rocksdb::WARN_LEVEL ? spdlog::level::debug : spdlog::level::warn,
                "storage: {}", text.data());
  }
};

std::vector<rocksdb::ColumnFamilyDescriptor> DescribeTables() {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.block_cache = rocksdb::NewLRUCache(32 << 20);
  rocksdb::ColumnFamilyOptions ordered;
  ordered.compression = rocksdb::kLZ4Compression;
  ordered.write_buffer_size = 32 << 20;
  ordered.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));

  // The next snapshot drops these, and they are read only after a crash.
  rocksdb::ColumnFamilyOptions brief = ordered;
  brief.compression = rocksdb::kNoCompression;

  // These keys are hashes: they do not compress, and most lookups miss.
  rocksdb::ColumnFamilyOptions hashed = ordered;
  hashed.compression = rocksdb::kNoCompression;
  hashed.write_buffer_size = 16 << 20;
  hashed.memtable_prefix_bloom_size_ratio = 0.05;
  blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));

  rocksdb::ColumnFamilyOptions event_ids = hashed;
  event_ids.memtable_whole_key_filtering = true;
  event_ids.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));

  rocksdb::ColumnFamilyOptions index = hashed;
  blocks.whole_key_filtering = false;
  index.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  index.prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(kIndexPrefix));

  // Older releases left it in hundreds of unmerged files, which must not hold up writes.
  index.level0_slowdown_writes_trigger = index.level0_stop_writes_trigger = 10'000;
  return {{rocksdb::kDefaultColumnFamilyName, ordered},
          {"log", brief},
          {"snapshots", ordered},
          {"event_ids", event_ids},
          {"decisions", ordered},
          {"decision_index", index}};
}

// Whether a directory has stored anything. If so, a store that will not open is damaged, not new.
absl::StatusOr<bool> Prepare(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error) fs::permissions(path, fs::perms::owner_all, error);
  if (error) return absl::FailedPreconditionError(error.message());
  for (const auto& entry : fs::directory_iterator(path, error)) {
    const bool holds_data =
        entry.path().extension() == ".sst" || entry.path().extension() == ".log";
    if (holds_data && entry.file_size(error) > 0) return true;
  }
  return false;
}

absl::Status WriteFormat(const Database& database, Database::Durability durability) {
  rocksdb::WriteBatch batch;
  batch.Put(database[Database::kMeta], "format", std::to_string(kFormatVersion));
  return database.Write(batch, durability);
}

absl::Status CheckFormat(const Database& database) {
  const std::string ours = std::to_string(kFormatVersion);
  std::string format;
  const rocksdb::Status found = database->Get({}, database[Database::kMeta], "format", &format);
  if (found.IsNotFound()) return WriteFormat(database, Database::Durability::kMachine);
  if (!found.ok() || format == ours) return ToStatus(found);
  return absl::FailedPreconditionError(
      absl::StrCat("it has format version ", format, ", and this release reads version ", ours));
}

}  // namespace

bool Database::Expiry::Filter(int /*level*/, const rocksdb::Slice& /*key*/,
                              const rocksdb::Slice& value, std::string* /*new_value*/,
                              bool* /*changed*/) const {
  return ReadTime(value.ToStringView()) < before;
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::string& path) {
  ASSIGN_OR_RETURN(const bool used, Prepare(path));
  rocksdb::DBOptions options;
  options.create_if_missing = options.create_missing_column_families = !used;
  // The default drops, in silence, all that follows damage in the middle of the write-ahead log.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.max_total_wal_size = 256 << 20;
  options.max_background_jobs = 4;  // With fewer, a snapshot would wait for any long compaction.
  options.allow_fallocate = false;

  options.allow_concurrent_memtable_write = false;  // Then keys that come in order need no search.
  options.info_log = std::make_shared<Logger>();

  auto database = std::make_unique<Database>();
  std::vector<rocksdb::ColumnFamilyDescriptor> tables = DescribeTables();
  // RocksDB's own expiry goes by the machine's clock, and by the oldest entry of a merged file.
  for (const Table table : {kEventIds, kDecisionIndex}) {
    tables[table].options.compaction_filter = &database->expiries_[table];
  }
  rocksdb::DB* db = nullptr;
  const rocksdb::Status opened = rocksdb::DB::Open(options, path, tables, &database->tables_, &db);
  database->db_.reset(db);
  if (opened.IsIOError() && (absl::StrContains(opened.ToString(), "While lock file") ||
                             absl::StrContains(opened.ToString(), "lock hold by"))) {
    return absl::FailedPreconditionError("it is in use by another longtail-server");
  }
  if (used && (opened.IsInvalidArgument() || opened.IsPathNotFound() || opened.IsNotSupported())) {
    return absl::DataLossError("storage: " + opened.ToString());
  }
  RETURN_IF_ERROR(ToStatus(opened));
  RETURN_IF_ERROR(CheckFormat(*database));
  return database;
}

Database::~Database() {
  for (rocksdb::ColumnFamilyHandle* table : tables_) db_->DestroyColumnFamilyHandle(table);
}

absl::Status Database::Write(rocksdb::WriteBatch& batch, Durability durability) const {
  // RocksDB 7.8 replaces a write-ahead log that has failed only if it has something to flush. With
  // nothing, it would go on to use that log, and abort.
  if (uint64_t entries = 0;
      durability != Durability::kNone &&
      db_->GetIntProperty(tables_[kMeta], rocksdb::DB::Properties::kNumEntriesActiveMemTable,
                          &entries) &&
      entries == 0) {
    RETURN_IF_ERROR(WriteFormat(*this, Durability::kNone));
  }
  rocksdb::WriteOptions options;
  options.disableWAL = durability == Durability::kNone;
  options.sync = durability == Durability::kMachine;
  return ToStatus(db_->Write(options, &batch));
}

absl::Status Database::DropBefore(Table table, const rocksdb::Slice& end) const {
  rocksdb::WriteBatch batch;
  batch.DeleteRange(tables_[table], "", end);
  // RocksDB 7.8 aborts if it fails to write a file that has no key, so one is always left.
  batch.Put(tables_[table], "", "");
  RETURN_IF_ERROR(Write(batch, Durability::kProcess));
  // Compaction finds little to keep, and so has little to write.
  return Compact(table, &end);
}

absl::Status Database::Compact(Table table, const rocksdb::Slice* end) const {
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  return ToStatus(db_->CompactRange(options, tables_[table], nullptr, end));
}

absl::Status Database::Mend() const {
  db_->Resume().PermitUncheckedError();  // It also fails while RocksDB is resuming by itself.
  return WriteFormat(*this, Durability::kMachine);
}

absl::Status Database::Flush() const { return ToStatus(db_->Flush({}, tables_)); }

absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return {status.IsCorruption() ? absl::StatusCode::kDataLoss : absl::StatusCode::kUnavailable,
          "storage: " + status.ToString()};
}

}  // namespace longtail
