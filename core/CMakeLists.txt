if(LONGTAIL_SANITIZE MATCHES fuzzer)
  # Tracing the comparisons of numeric loops guides no fuzzer, and makes them several times slower.
  add_compile_options(-fno-sanitize-coverage=trace-cmp)
endif()

longtail_folder(base absl::btree absl::flat_hash_map absl::random_random absl::statusor
                absl::str_format absl::strings absl::time
                PkgConfig::highway PkgConfig::xxhash Threads::Threads)
longtail_folder(catalog longtail_base)
longtail_folder(history longtail_base)
longtail_folder(embedding longtail_history Eigen3::Eigen)
longtail_folder(retrieval longtail_embedding longtail_catalog)
longtail_folder(ranking longtail_retrieval)
longtail_folder(bandit longtail_base Eigen3::Eigen)
longtail_folder(engine longtail_ranking longtail_bandit)
longtail_folder(eval longtail_engine)
longtail_folder(sim longtail_eval)
