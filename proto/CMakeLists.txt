set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_target(longtail_generated)  # All generated code, uncompiled, for the linter.

# Makes a library of the code generated from PROTOS, which are paths under ROOT without their ending.
function(longtail_protos target)
  cmake_parse_arguments(arg "GRPC" "ROOT" "PROTOS" ${ARGN})
  list(TRANSFORM arg_PROTOS REPLACE "(.+)" "${arg_ROOT}/\\1.proto" OUTPUT_VARIABLE inputs)
  list(TRANSFORM arg_PROTOS REPLACE "(.+)" "${generated}/\\1.pb.cc" OUTPUT_VARIABLE sources)
  set(flags --cpp_out=${generated})
  if(arg_GRPC)
    list(TRANSFORM arg_PROTOS REPLACE "(.+)" "${generated}/\\1.grpc.pb.cc" OUTPUT_VARIABLE stubs)
    list(APPEND sources ${stubs})
    list(APPEND flags --grpc_out=${generated} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
    # The stubs only pass calls on, and take minutes to optimise.
    set_source_files_properties(${stubs} PROPERTIES COMPILE_OPTIONS -O0)
  endif()
  list(TRANSFORM sources REPLACE "\\.cc$" ".h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers} DEPENDS ${inputs}
                     COMMAND protobuf::protoc -I${arg_ROOT} ${flags} ${inputs})
  add_custom_target(${target}_sources DEPENDS ${sources})
  add_dependencies(longtail_generated ${target}_sources)
  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_sources)
  target_include_directories(${target} SYSTEM PUBLIC ${generated})
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf $<$<BOOL:${arg_GRPC}>:PkgConfig::grpc>)
endfunction()

longtail_protos(longtail_api_protos GRPC ROOT ${CMAKE_CURRENT_SOURCE_DIR}
                PROTOS longtail/v1/admin longtail/v1/catalog longtail/v1/filter
                       longtail/v1/recommender)
longtail_protos(longtail_storage_protos ROOT ${CMAKE_CURRENT_SOURCE_DIR}
                PROTOS longtail/storage/v1/record longtail/storage/v1/snapshot)
longtail_protos(longtail_health_protos GRPC ROOT ${GRPC_PROTO_DIR} PROTOS grpc/health/v1/health)
longtail_protos(longtail_reflection_protos ROOT ${GRPC_PROTO_DIR}
                PROTOS grpc/reflection/v1/reflection grpc/reflection/v1alpha/reflection)

longtail_folder(wire longtail_base longtail_api_protos)
longtail_folder(convert longtail_engine longtail_api_protos longtail_storage_protos)
