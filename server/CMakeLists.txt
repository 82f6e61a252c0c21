longtail_folder(config CLI11::CLI11 spdlog::spdlog PkgConfig::grpc nlohmann_json::nlohmann_json)
longtail_folder(store longtail_convert PkgConfig::rocksdb)
longtail_folder(log longtail_store)
longtail_folder(runtime longtail_log spdlog::spdlog)
longtail_folder(rpc longtail_runtime longtail_health_protos ${GRPC_REFLECTION_LIBRARY})
longtail_folder(http longtail_rpc Boost::headers nlohmann_json::nlohmann_json)

add_executable(longtail-server main.cc)
target_link_libraries(longtail-server PRIVATE longtail_config longtail_http ${JEMALLOC_LIBRARY})
