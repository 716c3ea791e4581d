tabgen_program(tabgen-example examples/cpp/main.cc tabgen_client)
