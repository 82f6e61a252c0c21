longtail_folder(config CLI11::CLI11 spdlog::spdlog longtail_access nlohmann_json::nlohmann_json)
longtail_folder(access longtail_wire OpenSSL::SSL PkgConfig::toml)
longtail_folder(store longtail_convert longtail_wire PkgConfig::rocksdb spdlog::spdlog)
longtail_folder(kafka longtail_wire PkgConfig::rdkafka spdlog::spdlog)
longtail_folder(log longtail_store)
longtail_folder(cluster longtail_log longtail_kafka)
longtail_folder(runtime longtail_log PkgConfig::prometheus)
longtail_folder(rpc longtail_runtime longtail_access longtail_health_protos
                longtail_reflection_protos ZLIB::ZLIB)
longtail_folder(clicks longtail_rpc longtail_kafka longtail_tables)
add_subdirectory(dashboard)
longtail_folder(http longtail_rpc longtail_dashboard Boost::headers nlohmann_json::nlohmann_json)

add_executable(longtail-server main.cc)
target_link_libraries(longtail-server PRIVATE longtail_config longtail_cluster longtail_clicks
                      longtail_http ${JEMALLOC_LIBRARY})
