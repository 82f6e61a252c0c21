#include "server/rpc/backup.h"

#include <future>

#include "server/runtime/node.h"
#include "server/store/backup.h"

namespace longtail {

absl::Status SendBackup(Node& node, const BackupSink& sink) {
  std::optional<FrozenDatabase> frozen;
  const auto taken = std::make_shared<std::promise<absl::Status>>();
  // Just after a snapshot the database needs no log, and holds nothing of deleted users.
  RETURN_IF_ERROR(node.journal.Sync([&, taken] {
    node.journal.AskForSnapshot([&, taken](const absl::Status& status) {
      if (status.ok()) frozen.emplace(node.state->database());
      taken->set_value(status);
    });
  }));
  RETURN_IF_ERROR(taken->get_future().get());
  return frozen->Send(sink);
}

}  // namespace longtail
