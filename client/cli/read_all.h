#pragma once

#include <functional>

#include "absl/status/status.h"
#include "core/engine/records.h"
#include "formats/file_options.h"

// For the commands that use a file themselves. Bad rows are reported on standard error and skipped.
namespace longtail {

absl::Status ReadEvents(const FileOptions& options, const std::function<void(Event)>& visit);
absl::Status ReadItems(const FileOptions& options, const std::function<void(Item)>& visit);

}  // namespace longtail
