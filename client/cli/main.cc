// The flags and help of the `longtail` command.

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>

#include <iostream>

#include "absl/synchronization/mutex.h"
#include "client/cli/commands.h"
#include "client/report/report.h"
#include "formats/pairs_flag.h"

namespace longtail {
namespace {

using CLI::App;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", LONGTAIL_VERSION);
    app_.require_subcommand(1);
    app_.option_defaults()->always_capture_default();
    AddCommon(app_);
    AddImport();
    AddRecommend();
    AddFeedback();
    AddScenario();
    AddTenant();
    AddUser();
    Add(app_, "stats", "Show a tenant's counts, Gini and coverage", "stats --tenant shop",
        [&] { return RunStats(common_); });
    Add(app_, "train", "Train on every event so far, and wait for it", "train --tenant shop",
        [&] { return RunTrain(common_); });
    Add(app_, "health", "Succeed if the server is ready", "health --server 10.0.0.7:50051",
        [&] { return RunHealth(common_); });
    AddExport();
    AddBackup();
    AddEvalRanking(*eval_);
    AddEvalPolicy(*eval_);
    AddSimulate();
    AddDemo();
    AddBench();
  }

  // Exits with 0 for success, 1 for failure, 2 for a mistake in the flags, and 3 for rejected rows.
  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    const absl::Status status = run_();
    if (status.code() == kSomeRowsRejected) return 3;
    if (!status.ok()) std::cerr << "longtail: " << Printable(std::string(status.message())) << "\n";
    return status.ok() ? 0 : 1;
  }

 private:
  void AddCommon(App& command) {
    command.add_option("--server", common_.server,
                       "HOST:PORT of the server [LONGTAIL_SERVER, or 127.0.0.1:50051]");
    command.add_option("--tenant", common_.tenant, "The tenant [default]");
    command.add_option("--timeout", common_.timeout, "Seconds to wait for each call")
        ->check(CLI::Range(0.001, 1e6));
    command.add_flag("--json", common_.json, "Print JSON");
    Credentials& credentials = common_.credentials;
    command.add_option("--api-key", credentials.api_key, "Best given as LONGTAIL_API_KEY");
    command.add_flag("--tls", credentials.tls, "Use TLS, and trust the system's authorities");
    command.add_option("--tls-ca", credentials.tls_ca, "Use TLS, and trust this PEM file");
    command.add_option("--tls-cert", credentials.tls_cert, "A certificate, for mutual TLS");
    command.add_option("--tls-key", credentials.tls_key, "Its private key");
    if (&command != &app_) return;
    for (const auto& [flag, variable] : {std::pair{"--tenant", "LONGTAIL_TENANT"},
                                         {"--api-key", "LONGTAIL_API_KEY"},
                                         {"--tls", "LONGTAIL_TLS"},
                                         {"--tls-ca", "LONGTAIL_TLS_CA"},
                                         {"--tls-cert", "LONGTAIL_TLS_CERT"},
                                         {"--tls-key", "LONGTAIL_TLS_KEY"}}) {
      command.get_option(flag)->envname(variable);
    }
  }

  App& Add(App& parent, const std::string& name, const std::string& help,
           const std::string& example, std::function<absl::Status()> run) {
    App& command = *parent.add_subcommand(name, help);
    command.footer("Example:\n  longtail " + example);
    command.callback([this, run = std::move(run)] { run_ = run; });
    AddCommon(command);
    return command;
  }

  // A pair of flags that say yes or no. With neither, the value stays unset.
  static void AddChoice(App& command, const std::string& names, std::optional<bool>& choice,
                        const std::string& help) {
    command.add_flag_function(names, [&choice](int64_t votes) { choice = votes > 0; }, help);
  }

  static void AddList(App& command, const std::string& name, std::vector<std::string>& list,
                      const std::string& help) {
    command.add_option(name, list, help)->delimiter(',')->allow_extra_args(false)->default_str("");
  }

  static void AddTableFlags(App& command, FileOptions& file) {
    command.add_option("--encoding", file.encoding,
                       "Such as windows-1252 [UTF-8, or as a byte order mark says]");
    AddList(command, "--columns", file.columns,
            "Names for the columns of a file that has no header");
  }

  static void AddFieldFlags(App& command, FileOptions& file) {
    AddTableFlags(command, file);
    AddPairs(command, "--map", file.map, "A field's column, as in user_id=CustomerID");
    command.add_option("--timezone", file.timezone, "For times that name none");
    command.add_option("--date-order", file.date_order, "For dates like 01/02/2024")
        ->check(CLI::IsMember({"dmy", "mdy"}));
  }

  static void AddEventFlags(App& command, FileOptions& file) {
    AddFieldFlags(command, file);
    command.add_option("--behavior", file.behavior, "The behaviour of every row");
    AddPairs(command, "--behavior-map", file.behavior_map,
             "What codes mean, as in 1=view,2=purchase");
  }

  static void AddStudyFlags(App& command, StudyFlags& study, const std::string& name,
                            const std::string& help) {
    AddList(command, name, study.specs, help);
    command
        .add_option("--sweep", study.sweeps,
                    "Try each value of a parameter, as in alpha=0.1,0.2,0.5")
        ->allow_extra_args(false)
        ->default_str("");
    command.add_option("--seed", study.seed, "The first seed");
    command.add_option("--threads", study.threads, "Runs at once; 0 is one for each core")
        ->check(CLI::Range(0, 1024));
    command.add_option("--html", study.html, "Also write a page with plots to this file");
  }

  static void AddSeeds(App& command, StudyFlags& study) {
    command.add_option("--seeds", study.seeds, "How many seeds to average over")
        ->check(CLI::Range(1, 1000));
  }

  void AddImport() {
    App& group =
        *app_.add_subcommand("import", "Load a CSV, TSV or JSON Lines file, gzipped or not")
             ->require_subcommand(1);
    const auto add = [&](const std::string& kind, const std::string& help, auto run) -> App& {
      App& command = Add(group, kind, help, "import " + kind + " " + kind + ".csv",
                         [this, run] { return run(common_, import_); });
      command.add_option("file", import_.file.path, "The file, or - for standard input")
          ->required();
      command.add_flag("--dry-run", import_.dry_run, "Check the rows, and send nothing");
      command.add_option("--rejects", import_.rejects, "Copy rejected rows to this file");
      return command;
    };
    AddEventFlags(add("events", "Load events; loading them again adds nothing", ImportEvents),
                  import_.file);
    App& items = add("items", "Add items, or change the columns that the file has", ImportItems);
    CLI::Option* replace = items.add_flag(
        "--replace", import_.replace,
        "Replace each item whole, and retire those that the file lacks, if no row is rejected");
    items
        .add_flag("--force", import_.force,
                  "Retire them even if they are over a fifth of the catalogue")
        ->needs(replace);
    AddFieldFlags(items, import_.file);
    App& users = add("users", "Add users, or change the columns that the file has", ImportUsers);
    users.add_flag("--replace", import_.replace, "Replace each user's attributes whole");
    AddFieldFlags(users, import_.file);
  }

  void AddRecommend() {
    App& command =
        Add(app_, "recommend", "Ask for a list", "recommend 17850 --count 5 --context device=phone",
            [&] { return RunRecommend(common_, recommend_); });
    command.add_option("user", recommend_.user,
                       "The user's id; leave it out for an anonymous visitor");
    command.add_option("--session", recommend_.session, "The session's id");
    command.add_option("-n,--count", recommend_.count, "How many items");
    command.add_option("--scenario", recommend_.scenario, "The placement, such as home");
    command.add_option("--policy", recommend_.policy, "longtail, moob, linucb, greedy or external");
    AddPairs(command, "--context", recommend_.context, "Facts about this request");
    AddList(command, "--candidates", recommend_.candidates, "Rank only these items");
    AddList(command, "--exclude", recommend_.exclude, "Leave these items out");
    AddChoice(command, "--allow-repeats,!--no-repeats", recommend_.allow_repeats,
              "Whether consumed items stay eligible");
    AddList(command, "--external", recommend_.external, "Your own list, for the policy external");
    AddList(command, "--similar-to", recommend_.similar_to, "Recommend around these items");
    command.add_option("--similarity", recommend_.similarity, "alike or bought_together");
    AddPairs(command, "--where", recommend_.where, "Only items with this value, or one of a|b");
    AddPairs(command, "--cap", recommend_.cap,
             "At most so many items for each value, as in brand=2");
    command.add_option("--page-token", recommend_.page_token,
                       "A next_page_token, which --json prints");
    command.add_option("--recommendation-id", recommend_.recommendation_id,
                       "Your own id for the list");
    command.add_option("--request", recommend_.request,
                       "Any further fields of the request, as JSON");
    command.add_flag("--incognito", recommend_.incognito,
                     "Neither read nor store the visitor's history");
    command.add_flag("--explain", recommend_.explain,
                     "Show each item's source, and what each stage added");
    command.add_flag("--dry-run", recommend_.dry_run, "Log and learn nothing");
  }

  void AddFeedback() {
    App& command = Add(app_, "feedback", "Send one event", "feedback 17850 22423 cart",
                       [&] { return RunFeedback(common_, feedback_); });
    command.add_option("user", feedback_.user, "The user's id; '' for none")->required();
    command.add_option("item", feedback_.item, "The item's id")->required();
    command.add_option("behavior", feedback_.behavior, "Such as view, click, cart or purchase")
        ->required();
    command.add_option("--session", feedback_.session, "The session's id");
    command.add_option("--event-id", feedback_.event_id,
                       "An event with an id that was seen is ignored");
    command.add_option("--recommendation-id", feedback_.recommendation_id,
                       "The list that led to it");
    command.add_option("--time", feedback_.time, "When it happened [now]");
    command.add_option("--value", feedback_.value, "A rating or an amount");
    command.add_option("--reward", feedback_.reward, "What the showing earned [the behaviour's]");
  }

  void AddScenario() {
    App& command =
        Add(app_, "scenario", "Show or change a scenario's settings, or delete it",
            "scenario home --budget 0.1", [&] { return RunScenario(common_, scenario_); });
    command.add_option("name", scenario_.name, "The scenario [default]");
    command.add_option("--policy", scenario_.policy, "For requests that name none");
    command.add_option("--budget", scenario_.budget,
                       "The share of reward to give up for the long tail");
    command.add_option("--attribution-window", scenario_.attribution_window,
                       "Seconds for which an event that names no list rewards a showing");
    command.add_option("--preset", scenario_.preset, "Start from home, similar, cart or news");
    AddPairs(command, "--reward", scenario_.rewards, "What a behaviour earns, as in purchase=10");
    command.add_option("--reward-aggregation", scenario_.reward_aggregation,
                       "What a showing earns from several rewards: max, sum or first");
    AddChoice(command, "--count-on-impression,!--count-on-response", scenario_.count_on_impression,
              "When a showing counts");
    command.add_option("--rest-after", scenario_.rest_after,
                       "Rest an item that a visitor has ignored so often; 0 is never");
    command.add_option("--rest-for", scenario_.rest_for, "Seconds for which it rests");
    AddChoice(command, "--allow-repeats,!--no-repeats", scenario_.allow_repeats,
              "For requests that do not say");
    command.add_option("--similarity", scenario_.similarity,
                       "alike or bought_together, for requests that do not say");
    AddChoice(command, "--around-cart,!--not-around-cart", scenario_.around_cart,
              "Recommend around the visitor's open cart");
    AddList(command, "--variant", scenario_.variants,
            "Start an experiment: NAME[:policy=P][:share=S][:budget=B] for each side, the control "
            "first");
    command.add_flag("--end-experiment", scenario_.end_experiment, "End the experiment")
        ->excludes("--variant");
    command
        .add_flag("--delete", scenario_.erase,
                  "Delete it, with its settings, bandit and statistics")
        ->needs("name");
  }

  void AddTenant() {
    App& group =
        *app_.add_subcommand("tenant", "List, set up or delete tenants")->require_subcommand(1);
    Add(group, "list", "List the tenants", "tenant list --json",
        [&] { return RunListTenants(common_); });
    App& settings = Add(group, "settings", "Show or change a tenant's settings",
                        "tenant settings --goal cart --behavior share=favorite:3",
                        [&] { return RunTenantSettings(common_, tenant_); });
    settings.add_option("--goal", tenant_.goal, "The behaviour that lists aim for, or auto");
    settings.add_option("--unlisted-items", tenant_.unlisted_items,
                        "Whether to recommend ids that only events have named: auto, show or hide");
    AddPairs(settings, "--behavior", tenant_.behaviors,
             "Add one, as NAME=LIKE or NAME=LIKE:REWARD");
    Add(group, "delete", "Delete a tenant and all that it holds", "tenant delete staging",
        [&] { return RunDeleteTenant(common_, tenant_.name); })
        .add_option("name", tenant_.name, "The tenant")
        ->required();
  }

  void AddUser() {
    App& group =
        *app_.add_subcommand("user", "Merge, export or delete a user")->require_subcommand(1);
    const auto add = [&](const std::string& name, const std::string& help, auto run) -> App& {
      App& command =
          Add(group, name, help, "user " + name + (name == "merge" ? " guest-7 17850" : " 17850"),
              [this, run] { return run(common_, user_); });
      command.add_option("user", user_.user, "The user's id")->required();
      return command;
    };
    add("merge", "Make two ids one user", RunMergeUsers)
        .add_option("into", user_.into, "The id to merge it into")
        ->required();
    add("export", "Print all that is kept about a user", RunExportUser);
    add("delete", "Forget a user, and refuse their later events", RunDeleteUser)
        .add_flag("--session", user_.is_session, "The id is a session's");
  }

  void AddExport() {
    App& group = *app_.add_subcommand("export", "Write a tenant's data as JSON Lines")
                      ->require_subcommand(1);
    const auto add = [&](const std::string& kind, const std::string& help, auto run) -> App& {
      App& command = Add(group, kind, help, "export " + kind + " " + kind + ".jsonl",
                         [this, run] { return run(common_, export_); });
      command.add_option("file", export_.path, "The file, or - for standard output");
      return command;
    };
    add("events", "The events that histories hold", ExportEvents);
    add("items", "Items, with their attributes", ExportItems);
    add("users", "Users, with their attributes", ExportUsers);
    add("embeddings", "Each item's vector", ExportEmbeddings);
    add("decisions", "Lists served, with propensities and rewards", ExportDecisions)
        .add_option("--format", export_.format, "vw is for Vowpal Wabbit's --cb_adf")
        ->check(CLI::IsMember({"jsonl", "vw"}));
  }

  void AddBackup() {
    Add(app_, "backup", "Copy all that a running server holds to a file", "backup monday.backup",
        [&] { return RunBackup(common_, backup_); })
        .add_option("file", backup_.path, "Replaced only once the copy is whole")
        ->required();
    App& restore = Add(app_, "restore", "Check a backup, and make a new data directory of it",
                       "restore monday.backup --data-dir shop-data",
                       [&] { return RunRestore(common_, backup_); });
    restore.add_option("file", backup_.path, "What `longtail backup` wrote")->required();
    restore.add_option("--data-dir", backup_.data_dir, "For the server to start from")
        ->envname("LONGTAIL_DATA_DIR")
        ->required();
  }

  void AddEvalRanking(App& group) {
    App& command = Add(group, "ranking", "Compare rankers on a log of events",
                       "eval ranking events.csv --models popular,ebprc:lambda=0.5,default --top 5",
                       [&] { return EvalRanking(common_, ranking_); });
    command.add_option("log", ranking_.file.path, "Events to split by time");
    command.add_option("--train", ranking_.train, "Events to learn from");
    command.add_option("--test", ranking_.test, "Events to predict");
    command.add_option("--items", ranking_.items, "The items' attributes, for the default model");
    command.add_option("--train-share", ranking_.train_share, "The share of a log to learn from")
        ->check(CLI::Range(0.01, 0.99));
    command
        .add_option("--min-user-purchases", ranking_.min_user_purchases, "Drop users with fewer")
        ->check(CLI::NonNegativeNumber);
    command
        .add_option("--min-item-purchases", ranking_.min_item_purchases, "Drop items with fewer")
        ->check(CLI::NonNegativeNumber);
    command.add_option("--top", ranking_.top, "The length of each list")
        ->check(CLI::Range(1, 1000));
    command.add_flag("--allow-repeats", ranking_.allow_repeats,
                     "Keep what a user bought in training eligible");
    AddStudyFlags(command, ranking_.study, "--models",
                  "Of popular, history, bpr, gbpr, ebprc and default [all]");
    AddSeeds(command, ranking_.study);
    AddEventFlags(command, ranking_.file);
  }

  void AddEvalPolicy(App& group) {
    App& command = Add(group, "policy", "Estimate what policies would have earned",
                       "eval policy decisions.jsonl --policies random,linucb",
                       [&] { return EvalPolicy(common_, policy_); });
    command
        .add_option("log", policy_.file.path,
                    "A decision export, an Open Bandit table, or Yahoo R6 lines")
        ->required();
    command.add_option("--scenario", policy_.scenario, "Use only this scenario of an export");
    command.add_flag("--learn-from-all", policy_.learn_from_all,
                     "Let policies learn from rounds in which they chose otherwise");
    AddStudyFlags(command, policy_.study, "--policies", kPolicyHelp);
    AddFieldFlags(command, policy_.file);
  }

  void AddSimulate() {
    App& command = Add(
        app_, "simulate",
        "Play policies in a world whose truth is known; with --server, the served ones play there",
        "simulate ratings jokes.csv --policies moob,priced-moob --sweep price=0.1,0.3,1",
        [&] { return RunSimulate(common_, simulate_); });
    command.add_option("world", simulate_.world, "paper, shop, news, table or ratings")->required();
    command.add_option("file", simulate_.file.path,
                       "For table, rows with a label; for ratings, a full matrix");
    command
        .add_option("--rounds", simulate_.rounds, "How many lists; 0 is the world's usual number")
        ->check(CLI::Range(0, 1'000'000'000));
    command.add_option("--label", simulate_.label, "A table's column of labels");
    command
        .add_option("--context-columns", simulate_.context_columns,
                    "How many ratings are the context")
        ->check(CLI::Range(0, 256));
    command.add_option("--threshold", simulate_.threshold, "Ratings above this are rewarded");
    AddStudyFlags(command, simulate_.study, "--policies", kPolicyHelp);
    AddSeeds(command, simulate_.study);
    AddTableFlags(command, simulate_.file);
  }

  void AddDemo() {
    App& command =
        Add(app_, "demo", "Drive a server with simulated shoppers, in a tenant of their own",
            "demo --rate 500 --keep", [&] { return RunDemo(common_, demo_); });
    command.add_option("--rounds", demo_.rounds, "How many visits")
        ->check(CLI::Range(1, 100'000'000));
    command.add_option("--rate", demo_.rate, "Visits a second; 0 is as many as can be")
        ->check(CLI::Range(0.0, 1e6));
    command.add_flag("--keep", demo_.keep, "Go on afterwards, slowly, until stopped");
  }

  void AddBench() {
    App& command =
        Add(app_, "bench",
            "Load a server, and give latency percentiles. It uses the tenant's users, under "
            "the scenario bench; if the tenant is empty, a made-up shop that it then deletes",
            "bench --rate 2000 --seconds 30", [&] { return RunBench(common_, bench_); });
    command.add_option("file", bench_.file.path, "Events that name the users to call for");
    command.add_option("--seconds", bench_.seconds, "For how long")
        ->check(CLI::Range(0.01, 86'400.0));
    command
        .add_option("--rate", bench_.rate,
                    "Calls a second, at random moments, whether or not earlier ones have been "
                    "answered; 0 finds the peak with --callers")
        ->check(CLI::Range(0.0, 1e6));
    command.add_option("--callers", bench_.callers, "Calls in flight, if there is no --rate")
        ->check(CLI::Range(1, 10'000));
    command
        .add_option("--feedback", bench_.feedback,
                    "The share of calls that send made-up clicks, which the tenant learns from "
                    "[0.1 in the made-up shop, else 0]")
        ->check(CLI::Range(0.0, 1.0));
    command.add_option("--batch", bench_.batch, "Events in each Feedback")
        ->check(CLI::Range(1, 10'000));
    command.add_option("--request", bench_.request, "Further fields of each Recommend, as JSON");
    command.add_option("--items", bench_.items, "In the made-up shop")
        ->check(CLI::Range(100, 10'000'000));
    AddEventFlags(command, bench_.file);
  }

  static constexpr const char* kPolicyHelp =
      "Of moob, priced-moob, linucb, linucb-one, linucb-ind, linucb-v, epsilon-greedy, thompson, "
      "random, fixed, trending, and the "
      "server's longtail, served-moob, served-linucb and served-greedy";

  App app_{"Loads, calls and evaluates the Longtail recommender.", "longtail"};
  App* eval_ =
      app_.add_subcommand("eval", "Judge rankers or policies on your own logs, with no server")
          ->require_subcommand(1);
  std::function<absl::Status()> run_;
  Common common_;
  ImportFlags import_;
  RecommendFlags recommend_;
  FeedbackFlags feedback_;
  ScenarioFlags scenario_;
  TenantFlags tenant_;
  UserFlags user_;
  ExportFlags export_;
  RankingFlags ranking_;
  PolicyFlags policy_;
  SimulateFlags simulate_;
  BenchFlags bench_;
  BackupFlags backup_;
  DemoFlags demo_;
};

}  // namespace
}  // namespace longtail

int main(int argc, char** argv) try {
  // What goes wrong in a call comes back as its status.
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
  google::protobuf::SetLogHandler(nullptr);
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // It slows each call.
  return longtail::CommandLine().Run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "longtail: " << error.what() << "\n";
  return 1;
}
