// Bounds what readers that stall make the server hold.
//
// gRPC keeps a response twice until its reader has taken it, and nothing says beforehand which
// reader will stall. So once much is unsent, all responses become small. A chunk then takes several
// of them, and only the chunks of the latest readers stay in memory in between.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tabgen {

struct ResponseSize {
  // What to aim for, if the rest of a chunk would be over `most` bytes.
  int64_t target = 0;
  int64_t most = 0;
};

// What one reader holds while its response is on the way. Different objects may be used from
// different threads.
class UnsentRows {
 public:
  // Responses are small while all readers together hold this much.
  static constexpr int64_t kPlentyBytes = 48 << 20;
  static constexpr int kKeptChunks = 32;

  static ResponseSize NextSize();

  UnsentRows() = default;
  UnsentRows(const UnsentRows&) = delete;
  UnsentRows& operator=(const UnsentRows&) = delete;
  ~UnsentRows() { Release(); }

  // Counts a response, and keeps the chunk that it came from if more is to be read of that.
  void Hold(int64_t response_bytes, std::optional<std::string> chunk);

  // The response has been sent. Returns the chunk, unless it had to make way for others.
  std::optional<std::string> Release();

 private:
  int64_t response_bytes_ = 0;
};

}  // namespace tabgen
