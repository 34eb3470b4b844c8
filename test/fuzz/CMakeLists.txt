# The fuzzer has its own copy of just the sources that its targets reach. The linker drops what they
# do not call, so a source needs listing only when the link asks for it. Only `./run fuzz` builds it,
# with clang; other builds replay the targets in sidekey_tests.
set(reached
    cli/advice/spec_text cli/arguments cli/select
    cli/shell/ruby_value cli/shell/sql_grammar cli/shell/statement_reader
    coordinator/core/apply coordinator/core/core_wire coordinator/core/history
    coordinator/core/liveness coordinator/core/usage coordinator/log/snapshot
    indexes/bitmap/bitmap indexes/bloom/bloom indexes/btree/btree indexes/minmax/minmax
    indexes/global/entry_decoder indexes/global/entry_encoder indexes/global/narrowing
    indexes/global/spec indexes/registry indexes/table/shard_files indexes/zones/postings
    indexes/zones/properties indexes/zones/value_keys indexes/zones/zone_part
    jobs/sort/run
    query/condition_parser query/filter query/hbase_filter query/java_regex query/literal
    query/nomination query/partition_pruner query/plan query/text_match query/where query/zone_access
    shared/attached/partitions shared/base/error shared/base/scanner shared/base/text
    shared/codec/checksum shared/codec/entry_checksum shared/codec/wire_bridge
    shared/model/binary_text shared/model/duration shared/model/spelling shared/model/text_value
    shared/model/calendar shared/model/catalog shared/model/hbase_bytes shared/model/job
    shared/model/key_codec shared/model/number shared/model/predicate shared/model/schema
    shared/model/type shared/model/value shared/model/value_set shared/model/value_test
    shared/rpc/frames shared/rpc/messages_wire
    shared/store/data_file shared/store/file_cache shared/store/key_filter shared/store/mapped_bytes
    shared/store/object_cache shared/store/sst_reader shared/store/sst_writer
    shared/table/layer_keys shared/table/page shared/table/stripe shared/table/table_file
    shared/table/table_view)
list(TRANSFORM reached REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0.cpp")
set(schemas coordinator/core/core shared/model/model shared/rpc/messages)
list(TRANSFORM schemas REPLACE ".+" "${generated_dir}/\\0.capnp.c++")
set_source_files_properties(${schemas} PROPERTIES GENERATED ON)
file(GLOB targets CONFIGURE_DEPENDS *.cpp)
list(FILTER targets EXCLUDE REGEX "_test\\.cpp$")

add_executable(sidekey_fuzz ${targets} ${reached} ${schemas})
add_dependencies(sidekey_fuzz schemas)
target_include_directories(sidekey_fuzz PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(sidekey_fuzz SYSTEM PRIVATE ${generated_dir})
target_link_libraries(sidekey_fuzz PRIVATE Boost::json CapnProto::capnp fmt::fmt re2::re2
                      RocksDB::rocksdb-shared ${LZ4_LIBRARY} ${ROARING_LIBRARY} ${XXHASH_LIBRARY})
target_compile_options(sidekey_fuzz PRIVATE -ffunction-sections -fdata-sections)
target_link_options(sidekey_fuzz PRIVATE LINKER:--gc-sections LINKER:-z,start-stop-gc)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(sidekey_fuzz PRIVATE ${sanitizers} -D_GLIBCXX_ASSERTIONS)
target_link_options(sidekey_fuzz PRIVATE ${sanitizers})
target_precompile_headers(sidekey_fuzz PRIVATE <algorithm> <filesystem> <functional> <map> <memory>
                          <optional> <ranges> <variant> <vector> <fmt/format.h>)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS SIDEKEY_FUZZER)
