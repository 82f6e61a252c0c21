longtail_folder(cpp longtail_wire longtail_health_protos)
longtail_folder(formats longtail_tables longtail_sim)
longtail_folder(report longtail_base)
longtail_folder(cli longtail_cpp longtail_formats longtail_report CLI11::CLI11)

add_executable(longtail cli/main.cc)
target_link_libraries(longtail PRIVATE longtail_cli ${JEMALLOC_LIBRARY})
