# What `longtail import` and the server's reader of click logs share.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(longtail_tables STATIC ${sources})
longtail_join_sources(longtail_tables)
target_link_libraries(longtail_tables PUBLIC longtail_convert ${CSV_LIBRARY} ZLIB::ZLIB ICU::uc
                      nlohmann_json::nlohmann_json)
