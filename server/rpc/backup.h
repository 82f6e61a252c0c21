#pragma once

#include "proto/wire/backup_stream.h"

namespace longtail {

struct Node;

// Streams all that the node holds, as of one moment after the call began. It blocks.
absl::Status SendBackup(Node& node, const BackupSink& sink);

}  // namespace longtail
