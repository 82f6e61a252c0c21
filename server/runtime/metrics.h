#pragma once

#include <string>

namespace longtail {

struct Node;

// In Prometheus's text format; docs/server.md lists them. `node` is null while the server starts.
std::string RenderMetrics(const Node* node, bool ready);

}  // namespace longtail
