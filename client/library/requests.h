// What the requests of all services have in common.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "grpcpp/support/sync_stream.h"

#include "client/library/input_file.h"
#include "core/status_macros.h"

namespace tabgen {

template <typename Request>
Request Named(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

// Joins the items of all pages. `get_page` takes a request, and `items` a response.
template <typename Item, typename Request>
absl::StatusOr<std::vector<Item>> AllPages(Request request, auto get_page, auto items) {
  std::vector<Item> all;
  do {
    ASSIGN_OR_RETURN(auto page, get_page(request));
    for (Item& item : *items(page)) all.push_back(std::move(item));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return all;
}

// Writes a file from `offset` on, as the `data` of a stream's messages. Fails only if the file
// cannot be read: a broken stream gives its error when it is finished.
template <typename Request>
absl::Status SendFile(InputFile& file, int64_t offset, grpc::ClientWriter<Request>& writer,
                      absl::FunctionRef<void(int64_t bytes)> on_sent) {
  while (true) {
    on_sent(offset);
    Request message;
    ASSIGN_OR_RETURN(*message.mutable_data(), file.ReadPiece(offset));
    if (message.data().empty() || !writer.Write(message)) return absl::OkStatus();
    offset += std::ssize(message.data());
  }
}

}  // namespace tabgen
