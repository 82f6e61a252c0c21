#include "server/runtime/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "server/runtime/node.h"

namespace longtail {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;

class Scrape {
 public:
  // A name that ends in _total is a counter's.
  void Add(const std::string& name, const char* help, auto value, const Labels& labels = {}) {
    prometheus::ClientMetric metric{.label = labels};
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
    Family(
        name, help,
        name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge)
        .push_back(std::move(metric));
  }

  std::vector<prometheus::ClientMetric>& Family(const std::string& name, const char* help,
                                                prometheus::MetricType type) {
    const auto [place, added] = places_.try_emplace(name, families_.size());
    if (added) families_.push_back({"longtail_" + name, help, type});
    return families_[place->second].metric;
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::map<std::string, size_t> places_;
  std::vector<prometheus::MetricFamily> families_;
};

void AddScenario(const Scenario& scenario, const Labels& labels, Scrape& scrape) {
  scrape.Add("decisions_total", "Lists logged.", scenario.decisions, labels);
  scrape.Add("impressions_total", "Items shown.", scenario.impressions, labels);
  scrape.Add("rewarded_impressions_total", "Items shown that earned a reward.",
             scenario.rewarded_impressions, labels);
  scrape.Add("budget", "Share of expected reward to give up for the long tail.",
             scenario.settings.Budget(), labels);
  scrape.Add("budget_cost", "Share of expected reward that recent lists gave up.",
             scenario.budget.Cost(), labels);
  scrape.Add("hears_rewards", "Whether rewards are arriving.", scenario.bandit.hears_rewards(),
             labels);
}

void AddTenant(const Node& node, const std::string& name, const Tenant& tenant, Scrape& scrape) {
  const Labels labels = {{"tenant", name}};
  const Counters counters = *tenant.counters.Read();
  scrape.Add("events_total", "Events accepted.", counters.events, labels);
  scrape.Add("unmatched_rewards_total", "Events whose list could not be credited.",
             counters.unmatched_rewards, labels);
  scrape.Add("users", "Users with an id.", tenant.users.Read()->named(), labels);
  scrape.Add("items", "Items in the catalogue.", tenant.catalog.Read()->listed(), labels);
  scrape.Add("gini", "Gini index of recent exposure.", tenant.exposure.Read()->Gini(), labels);
  scrape.Add("coverage", "Share of items shown recently.", tenant.exposure.Read()->Coverage(),
             labels);
  scrape.Add("learning_lag_seconds", "Age of the oldest event that the embeddings lack.",
             node.training.Lag(name), labels);
  for (const auto& [scenario_name, scenario] : tenant.scenarios.List()) {
    AddScenario(*scenario->Read(), {labels[0], {"scenario", scenario_name}}, scrape);
  }
}

void AddProcess(const Node& node, Scrape& scrape) {
  scrape.Family("call_seconds", "Time from a call's arrival to its answer.",
                prometheus::MetricType::Histogram) = node.calls.Collect();
  const Log::Health log = node.log->health();
  scrape.Add("log_writable", "Whether writes are being accepted.", log.Trouble().ok());
  scrape.Add("log_stuck_seconds",
             "For how long records have waited to be sent or read, with no progress.",
             static_cast<double>(std::max(log.unread, log.unsent)) / kSecond);
  scrape.Add("log_offset", "Records folded.", node.journal.folded_offset());
  scrape.Add("log_lag_records", "Records in the log that are not yet folded.", log.lag);
  scrape.Add("dropped_decisions_total", "Lists served but not logged.",
             node.journal.dropped_decisions());
  scrape.Add("snapshot_failures_total", "Snapshots that failed.", node.journal.snapshot_failures());
  for (const auto& [result, count] : {std::pair{"accepted", &node.clicks.accepted},
                                      {"duplicate", &node.clicks.duplicate},
                                      {"rejected", &node.clicks.rejected}}) {
    scrape.Add("click_messages_total", "Messages read from the click log.", count->load(),
               {{"result", result}});
  }
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  scrape.Add("resident_memory_bytes", "Memory in use.", pages * getpagesize());
  std::error_code error;
  const auto space = std::filesystem::space(node.state->options().directory, error);
  if (!error) scrape.Add("disk_free_bytes", "Room left for the data directory.", space.available);
}

}  // namespace

std::string RenderMetrics(const Node* node, bool ready) {
  Scrape scrape;
  scrape.Add("ready", "Whether the server wants calls.", ready);
  if (node == nullptr) return scrape.Text();
  AddProcess(*node, scrape);
  for (const auto& [name, tenant] : node->tenants().List()) AddTenant(*node, name, *tenant, scrape);
  return scrape.Text();
}

}  // namespace longtail
