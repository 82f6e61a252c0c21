// Every reader of files and messages, on the same input.

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "client/formats/catalog_file.h"
#include "client/formats/decision_log.h"
#include "formats/event_messages.h"
#include "tests/fuzz/fuzz.h"

namespace longtail {
namespace {

void ForEachRow(RecordFile& file, const std::function<absl::Status(const Row&)>& read) {
  for (Row row; file.Next(row).value_or(false);) read(row).IgnoreError();
}

void FuzzReaders(std::string_view text) {
  static const FileOptions kOptions{.path = "/proc/self/fd/" +
                                            std::to_string(memfd_create("input", 0))};
  std::ofstream(kOptions.path) << text;
  v1::Event event;
  if (auto events = EventFile::Open(kOptions); events.ok()) {
    ForEachRow(events->file(), [&](const Row& row) { return events->Read(row, event); });
  }
  if (const auto items = OpenItems(kOptions); items.ok()) {
    ForEachRow(**items, [&](const Row& row) {
      v1::ItemUpdate item;
      return CatalogRows().Read(**items, row, item);
    });
  }
  if (const auto log = DecisionLog::Open(kOptions, ""); log.ok()) {
    for (LoggedRound round; (*log)->Next(round).value_or(false);) round = {};
  }
  EventMessages::Create({.map = {{"user_id", "uid"}}})->Read(text, event).IgnoreError();
}

}  // namespace

std::vector<std::string> FuzzSeeds() {
  return {
      "Orders\n\nCustomer ID;SKU;Qty;Price;Date\n17;\"a;b\";-2;1.234,5;13.12.2010 15:06\n",
      "user,item,type,time\nu,i,pv,1292252760\nu,j,buy,\"Dec 13th, 2010 at 3:06pm\"\n",
      "\xef\xbb\xbfitem_id\ttags\tprice\thidden\r\na\tx|y\t(3)\ttrue\r\n",
      "id,available_from\na,2010-12-13T16:06:00.5+01:00\n",
      R"({"uid": 7, "item_id": "a", "event": "cart", "ts": "Mon, 13 Dec 2010 15:06:00 GMT", "size": {"w": [1, null]}})",
      R"({"recommendation_id": "r", "time": "2024-01-01T00:00:00Z", "context": {"hour": 3}, "shortlist": ["a", "b"], "items": [{"item_id": "a", "propensity": 0.5, "reward": 1}]})",
      "1241160900 109513 0 |user 2:0.1 3:0.2 1:1.0 |109498 2:0.3 1:1.0 |109513 2:0.2\n",
      "1317513291 id-560620 0 |user 1 9 11 |id-552077 |id-560620\n",
      "timestamp,item_id,position,click,propensity_score\n2019-11-24 00:00,5,1,0,0.0125\n"};
}

}  // namespace longtail

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  longtail::FuzzReaders({reinterpret_cast<const char*>(data), size});
  return 0;
}
