#include "server/queue/unsent_rows.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

#include "server/catalog/collection.h"

namespace tabgen {
namespace {

constexpr ResponseSize kUsualSize = {.target = 1 << 20, .most = kMaxResponseBytes};
constexpr ResponseSize kSmallSize = {.target = 192 << 10, .most = 384 << 10};

struct KeptChunk {
  const UnsentRows* owner;
  std::string bytes;
};

struct AllReaders {
  absl::Mutex mutex;
  int64_t response_bytes ABSL_GUARDED_BY(mutex) = 0;
  // Oldest first.
  std::deque<KeptChunk> chunks ABSL_GUARDED_BY(mutex);
};

AllReaders& All() {
  static AllReaders all;
  return all;
}

}  // namespace

ResponseSize UnsentRows::NextSize() {
  AllReaders& all = All();
  const absl::MutexLock lock(all.mutex);
  return all.response_bytes < kPlentyBytes ? kUsualSize : kSmallSize;
}

void UnsentRows::Hold(int64_t response_bytes, std::optional<std::string> chunk) {
  AllReaders& all = All();
  const absl::MutexLock lock(all.mutex);
  response_bytes_ += response_bytes;
  all.response_bytes += response_bytes;
  if (!chunk.has_value()) return;
  if (all.chunks.size() == kKeptChunks) all.chunks.pop_front();
  all.chunks.push_back({this, *std::move(chunk)});
}

std::optional<std::string> UnsentRows::Release() {
  AllReaders& all = All();
  const absl::MutexLock lock(all.mutex);
  all.response_bytes -= std::exchange(response_bytes_, 0);
  const auto kept = std::ranges::find(all.chunks, this, &KeptChunk::owner);
  if (kept == all.chunks.end()) return std::nullopt;
  std::string chunk = std::move(kept->bytes);
  all.chunks.erase(kept);
  return chunk;
}

}  // namespace tabgen
