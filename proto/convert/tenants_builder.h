#pragma once

#include "proto/convert/snapshot.h"

namespace longtail {

// Rebuilds tenants from the parts that PackTenants gave, in order.
class TenantsBuilder {
 public:
  // `time` is the log's time at the snapshot.
  TenantsBuilder(Tenants& tenants, Micros time) : tenants_(tenants), time_(time) {}

  absl::Status Add(const stored::Part& part);

 private:
  absl::Status StartTenant(const stored::TenantStart& in);
  void AddItem(const stored::CatalogEntry& in);
  void AddVacancy(const stored::Vacancy& in);
  void AddSwept(const stored::Swept& in);
  void AddUser(const stored::UserEntry& in);
  void AddCrowd(const stored::Crowd& in);
  void AddLearnedItem(const stored::LearnedItem& in);
  void FinishModel(const stored::ModelEnd& in);

  Tenants& tenants_;
  Micros time_;
  std::shared_ptr<Tenant> tenant_;
  std::shared_ptr<Guarded<Scenario>> scenario_;
  Matrix embeddings_;
  Neighbors neighbors_;
};

}  // namespace longtail
