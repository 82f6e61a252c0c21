#include <atomic>
#include <nlohmann/json.hpp>

#include "client/cli/playground.h"

#include "client/cli/simulation_report.h"
#include "client/formats/sheet_file.h"
#include "core/base/clock.h"

namespace longtail {
namespace {

constexpr std::array<std::string_view, 5> kWorldNames = {"paper", "shop", "news", "table",
                                                         "ratings"};

// Makes the flags' world for any seed.
class Stage {
 public:
  static absl::StatusOr<Stage> Open(const SimulateFlags& flags) {
    Stage stage;
    ASSIGN_OR_RETURN(stage.spec_, Spec::Parse(flags.world));
    RETURN_IF_ERROR(ParseName<size_t>("the world", stage.name(), kWorldNames).status());
    const bool tabled = stage.name() == "table" || stage.name() == "ratings";
    if (tabled == flags.file.path.empty()) {
      return Invalid("the world ", stage.name(), tabled ? " needs a file" : " takes no file");
    }
    if (tabled) {
      auto sheet = stage.name() == "table"
                       ? ReadLabelledSheet(flags.file, flags.label)
                       : ReadRatedSheet(flags.file, flags.context_columns, flags.threshold);
      RETURN_IF_ERROR(Within(flags.file.path, sheet.status()));
      stage.sheet_ = *std::move(sheet);
    }
    return stage;
  }

  absl::StatusOr<std::unique_ptr<World>> Make(uint64_t seed) const {
    Spec spec = spec_;
    std::unique_ptr<World> world;
    if (name() == "paper") world = MakePaperWorld(spec, seed);
    if (name() == "shop") world = MakeShop(spec, seed);
    if (name() == "news") world = MakeNews(spec, seed);
    if (!world) world = MakeSheetWorld(sheet_, seed);
    RETURN_IF_ERROR(spec.Finish());
    return world;
  }

  std::vector<std::string> UsualPolicies() const {
    if (name() == "paper") {
      return {"random",   "epsilon-greedy", "thompson", "linucb-one", "linucb-ind",
              "linucb-v", "linucb",         "moob",     "priced-moob"};
    }
    if (name() == "shop") return {"random", "trending", "served-greedy", "longtail"};
    if (name() == "news") return {"random", "trending", "longtail"};
    return {std::from_range, kUsualPolicies};
  }

  const std::string& name() const { return spec_.name(); }

 private:
  Spec spec_;
  Sheet sheet_;
};

}  // namespace

absl::Status RunSimulate(const Common& common, const SimulateFlags& flags) {
  const StudyFlags& study = flags.study;
  ASSIGN_OR_RETURN(const Stage stage, Stage::Open(flags));
  ASSIGN_OR_RETURN(const auto sample, stage.Make(study.seed));
  ASSIGN_OR_RETURN(const auto entrants, ListEntrants(study, stage.UsualPolicies(), [](Spec& spec) {
                     return MakePlayer(spec, 0).status();
                   }));
  const uint64_t rounds = flags.rounds > 0 ? flags.rounds : sample->rules().rounds;

  std::vector<Careers> results(entrants.size(), Careers(study.seeds));
  const size_t jobs = entrants.size() * study.seeds;
  Progress progress("simulating");
  std::atomic<size_t> checkpoints = 0;
  RETURN_IF_ERROR(RunJobs(study, jobs, [&](size_t job) -> absl::Status {
    Spec spec = entrants[job / study.seeds].spec;
    SimulationOptions options{.rounds = rounds, .seed = study.seed + (job % study.seeds)};
    options.watch = [&](const Checkpoint& /*checkpoint*/) {
      progress.Update(static_cast<double>(++checkpoints) /
                      static_cast<double>(jobs * options.checkpoints));
    };
    const bool remote = !common.server.empty() && IsServed(spec);
    if (remote) options.end = Now();
    ASSIGN_OR_RETURN(const auto world, stage.Make(options.seed));
    ASSIGN_OR_RETURN(const auto player,
                     MakePlayer(spec, Mix(options.seed),
                                remote ? OpenPlayground(common, "simulation").service : nullptr));
    ASSIGN_OR_RETURN(results[job / study.seeds][job % study.seeds],
                     Simulate(*world, *player, options));
    return absl::OkStatus();
  }));
  progress.Clear();

  Report report{absl::StrCat("Simulation: ", flags.world, flags.file.path.empty() ? "" : " ",
                             flags.file.path, ", ", rounds, " rounds"),
                {"Reward is clicks for each slot."}};
  if (study.seeds > 1) {
    report.notes.push_back(absl::StrCat("Intervals are 95%, over ", study.seeds, " seeds."));
  }
  Json json = {{"world", flags.world}, {"rounds", rounds}, {"seeds", study.seeds}};
  ReportSimulation(entrants, results, report, json);
  return Publish(common, study, report, json);
}

}  // namespace longtail
