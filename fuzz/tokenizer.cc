// Any tokenizer.json is refused, or encodes any text.
#include "worker/codec/tokenizer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "fuzz/fuzz.h"

namespace tabgen {

void Fuzz(std::string_view input) {
  const int file = memfd_create("tokenizer.json", 0);
  Require(write(file, input.data(), input.size()) == std::ssize(input), "memory can be written");
  const absl::StatusOr<Tokenizer> tokenizer = Tokenizer::Load("/dev/fd/" + std::to_string(file));
  close(file);
  if (tokenizer.ok())
    Require(!tokenizer->Encode(std::string(input) + ",").empty(), "text is encoded");
}

}  // namespace tabgen
