#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "formats/file_options.h"
#include "proto/wire/dial.h"

// Each command of `longtail`, with what its flags fill in. main.cc has their help.
namespace longtail {

struct Common {
  std::string server;
  std::string tenant;
  double timeout = 60;  // Seconds.
  bool json = false;
  Credentials credentials;
};

// What `import` returns after it has loaded the good rows and reported the bad.
inline constexpr absl::StatusCode kSomeRowsRejected = absl::StatusCode::kOutOfRange;

struct ImportFlags {
  FileOptions file;
  bool dry_run = false;
  bool replace = false;
  bool force = false;
  std::string rejects;
};
absl::Status ImportEvents(const Common& common, const ImportFlags& flags);
absl::Status ImportItems(const Common& common, const ImportFlags& flags);
absl::Status ImportUsers(const Common& common, const ImportFlags& flags);

struct RecommendFlags {
  std::string user;
  std::string session;
  int count = 10;
  std::string scenario;
  std::string policy;
  std::map<std::string, std::string> context;
  std::vector<std::string> candidates;
  std::vector<std::string> exclude;
  std::vector<std::string> external;
  std::vector<std::string> similar_to;
  std::string similarity;
  std::map<std::string, std::string> where;
  std::map<std::string, std::string> cap;
  std::string page_token;
  std::string recommendation_id;
  std::string request;  // Any further fields, as JSON.
  std::optional<bool> allow_repeats;
  bool incognito = false;
  bool explain = false;
  bool dry_run = false;
};
absl::Status RunRecommend(const Common& common, const RecommendFlags& flags);

struct FeedbackFlags {
  std::string user;
  std::string item;
  std::string behavior;
  std::string session;
  std::string event_id;
  std::string recommendation_id;
  std::string time;
  double value = 0;
  std::optional<double> reward;
};
absl::Status RunFeedback(const Common& common, const FeedbackFlags& flags);

struct ScenarioFlags {
  std::string name;
  std::string policy;
  std::optional<double> budget;
  std::string preset;
  std::string similarity;
  std::optional<int64_t> attribution_window;  // Seconds.
  std::optional<int64_t> rest_for;
  std::optional<uint32_t> rest_after;
  std::optional<bool> count_on_impression;
  std::optional<bool> allow_repeats;
  std::optional<bool> around_cart;
  std::map<std::string, std::string> rewards;
  std::vector<std::string> variants;
  bool end_experiment = false;
  std::string reward_aggregation;
  bool erase = false;
};
absl::Status RunScenario(const Common& common, const ScenarioFlags& flags);

struct TenantFlags {
  std::string name;
  std::string goal;
  std::string unlisted_items;
  std::map<std::string, std::string> behaviors;
};
absl::Status RunTenantSettings(const Common& common, const TenantFlags& flags);
absl::Status RunListTenants(const Common& common);
absl::Status RunDeleteTenant(const Common& common, const std::string& name);

struct UserFlags {
  std::string user;
  std::string into;
  bool is_session = false;
};
absl::Status RunMergeUsers(const Common& common, const UserFlags& flags);
absl::Status RunExportUser(const Common& common, const UserFlags& flags);
absl::Status RunDeleteUser(const Common& common, const UserFlags& flags);

absl::Status RunStats(const Common& common);
absl::Status RunTrain(const Common& common);
absl::Status RunHealth(const Common& common);

struct BackupFlags {
  std::string path;
  std::string data_dir;
};

absl::Status RunBackup(const Common& common, const BackupFlags& flags);
absl::Status RunRestore(const Common& common, const BackupFlags& flags);

struct ExportFlags {
  std::string path = "-";
  std::string format = "jsonl";
};
absl::Status ExportEvents(const Common& common, const ExportFlags& flags);
absl::Status ExportItems(const Common& common, const ExportFlags& flags);
absl::Status ExportUsers(const Common& common, const ExportFlags& flags);
absl::Status ExportEmbeddings(const Common& common, const ExportFlags& flags);
absl::Status ExportDecisions(const Common& common, const ExportFlags& flags);

// What the commands that compare rankers or policies share.
struct StudyFlags {
  std::vector<std::string> specs;
  std::vector<std::string> sweeps;  // Each is key=a,b,c.
  uint64_t seed = 1;
  size_t seeds = 1;
  size_t threads = 0;
  std::string html;
};

struct RankingFlags {
  StudyFlags study;
  FileOptions file;  // The whole log, if it has a path.
  std::string train;
  std::string test;
  std::string items;
  double train_share = 2.0 / 3;
  size_t min_user_purchases = 0;
  size_t min_item_purchases = 0;
  size_t top = 10;
  bool allow_repeats = false;
};
absl::Status EvalRanking(const Common& common, const RankingFlags& flags);

struct PolicyFlags {
  StudyFlags study;
  FileOptions file;
  std::string scenario;
  bool learn_from_all = false;
};
absl::Status EvalPolicy(const Common& common, const PolicyFlags& flags);

struct SimulateFlags {
  StudyFlags study;
  std::string world;
  FileOptions file;
  std::string label = "label";
  size_t context_columns = 16;
  double threshold = 5;
  uint64_t rounds = 0;
};
absl::Status RunSimulate(const Common& common, const SimulateFlags& flags);

struct DemoFlags {
  uint64_t rounds = 40'000;
  double rate = 0;
  bool keep = false;
};

absl::Status RunDemo(const Common& common, const DemoFlags& flags);

struct BenchFlags {
  FileOptions file;
  double seconds = 10;
  double rate = 0;
  size_t callers = 8;
  std::optional<double> feedback;
  size_t batch = 1;
  std::string request;
  uint32_t items = 10'000;
};
absl::Status RunBench(const Common& common, const BenchFlags& flags);

}  // namespace longtail
