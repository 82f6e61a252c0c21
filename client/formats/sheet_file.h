#pragma once

#include <string>

#include "core/sim/world.h"
#include "formats/file_options.h"

// The tables that simulations are played on. A bad row is an error that names its line.
namespace longtail {

// Every column but the label is context.
absl::StatusOr<Sheet> ReadLabelledSheet(const FileOptions& options, const std::string& label);

// Every column but the user's id is an item, and every cell a rating.
absl::StatusOr<Sheet> ReadRatedSheet(const FileOptions& options, size_t context_columns,
                                     double threshold);

}  // namespace longtail
