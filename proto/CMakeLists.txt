# Messages and gRPC stubs are separate targets, so that stored formats need no gRPC.
set(generated "${CMAKE_CURRENT_BINARY_DIR}")
file(GLOB protos CONFIGURE_DEPENDS tabgen/v1/*.proto)
file(GLOB services CONFIGURE_DEPENDS tabgen/v1/*_service.proto)

add_library(tabgen_proto STATIC)
protobuf_generate(TARGET tabgen_proto PROTOS ${protos} IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}"
                  PROTOC_OUT_DIR "${generated}")
target_include_directories(tabgen_proto SYSTEM PUBLIC "$<BUILD_INTERFACE:${generated}>")
target_compile_features(tabgen_proto PUBLIC cxx_std_20)
target_compile_options(tabgen_proto PRIVATE -O1)
target_link_libraries(tabgen_proto PUBLIC protobuf::libprotobuf)

add_library(tabgen_grpc STATIC)
protobuf_generate(TARGET tabgen_grpc PROTOS ${services} IMPORT_DIRS "${CMAKE_CURRENT_SOURCE_DIR}"
                  PROTOC_OUT_DIR "${generated}" LANGUAGE grpc
                  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
# The stubs only forward calls.
target_compile_options(tabgen_grpc PRIVATE -O0)
target_link_libraries(tabgen_grpc PUBLIC tabgen_proto gRPC::grpc++)
