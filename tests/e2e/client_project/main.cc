// Usage: shop SERVER USER. Prints the items recommended to the user.
#include <longtail/client.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const longtail::Client client({.server = argv[1]});
  longtail::v1::RecommendRequest request;
  request.set_user_id(argv[2]);
  const auto response = client.Recommend(request);
  if (!response.ok()) {
    std::cerr << response.status() << '\n';
    return 1;
  }
  for (const auto& item : response->items()) std::cout << item.item_id() << '\n';
}
