// Reads one job's committed rows, in order, for one caller.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

#include "server/catalog/objects.h"
#include "server/catalog/storage.h"
#include "server/queue/unsent_rows.h"
#include "tabgen/v1/job_service.pb.h"

namespace tabgen {

// Between calls it holds nothing in the database, and in memory only what UnsentRows allows.
class RowReader {
 public:
  RowReader(Storage& storage, std::string tenant, const v1::StreamRowsRequest& request)
      : storage_(storage),
        job_{std::move(tenant), request.name()},
        format_(request.format()),
        separators_(request.separators()),
        next_row_(request.row_offset()) {}

  // The next rows, or nothing if they are not committed yet. Once a job that failed to make them
  // all has no more, this is the job's error.
  absl::StatusOr<std::optional<v1::StreamRowsResponse>> Next();

  // Whether all of the job's rows have been made and returned. A later stage may still be running.
  bool done() const { return done_; }

 private:
  absl::StatusOr<std::optional<Part>> FindChunk(sql::Transaction& txn);
  absl::StatusOr<v1::StreamRowsResponse> Encode(std::string_view chunk);

  Storage& storage_;
  Ref job_;
  v1::RowFormat format_;
  std::string separators_;
  int64_t next_row_;
  Part part_;
  std::unique_ptr<UnsentRows> unsent_ = std::make_unique<UnsentRows>();
  // A row's size in this format, once a response has turned out too large.
  int64_t row_bytes_ = 0;
  bool done_ = false;
};

}  // namespace tabgen
