#pragma once

#include <string>
#include <vector>

#include "client/cpp/client.h"
#include "client/formats/catalog_file.h"

namespace longtail {

// What `import items --replace` would retire, judged against the catalogue as it was before.
class Retirement {
 public:
  absl::Status ListCatalog(const Client& client);

  size_t Lacking(const CatalogRows& rows) const;
  // Fails if so many are lacking that the file has more likely been cut off.
  absl::Status Check(size_t lacking) const;

 private:
  std::vector<std::string> ids_;
};

}  // namespace longtail
