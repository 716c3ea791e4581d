// Client's calls to ModelService.
#include <optional>

#include "client/library/client.h"
#include "client/library/connection.h"
#include "client/library/model_folder.h"
#include "client/library/requests.h"
#include "tabgen/v1/model_service.grpc.pb.h"

namespace tabgen {

using Models = v1::ModelService::Stub;

absl::StatusOr<v1::Model> Client::GetModel(const std::string& name) {
  ASSIGN_OR_RETURN(const auto response,
                   connection_->Call(&Models::GetModel, Named<v1::GetModelRequest>(name)));
  return response.model();
}

absl::StatusOr<std::vector<v1::Model>> Client::ListModels() {
  return AllPages<v1::Model>(
      v1::ListModelsRequest(),
      [&](const auto& request) { return connection_->Call(&Models::ListModels, request); },
      [](auto& page) { return page.mutable_models(); });
}

absl::Status Client::DeleteModel(const std::string& name) {
  return connection_->Call(&Models::DeleteModel, Named<v1::DeleteModelRequest>(name)).status();
}

absl::Status Client::ExportModel(const std::string& name, const std::filesystem::path& folder) {
  std::optional<ModelFolderWriter> writer(std::in_place, folder);
  RETURN_IF_ERROR(connection_->Stream(
      &Models::ExportModel, Named<v1::ExportModelRequest>(name),
      [&](const v1::ExportModelResponse& piece) {
        if (piece.has_package()) RETURN_IF_ERROR(writer->Start(piece.package()));
        return writer->Append(piece.data());
      },
      [&] {
        writer.emplace(folder);
        return absl::OkStatus();
      }));
  return writer->Commit();
}

absl::StatusOr<v1::Model> Client::ImportModel(const std::filesystem::path& folder,
                                              const std::string& name) {
  ASSIGN_OR_RETURN(ModelFolder model, OpenModelFolder(folder));
  v1::ImportModelResponse response;
  absl::Status read_status;
  const absl::Status status = connection_->Persist([&](grpc::ClientContext& context) {
    const auto writer = Models(connection_->channel()).ImportModel(&context, &response);
    auto first = Named<v1::ImportModelRequest>(name);
    *first.mutable_package() = model.package;
    writer->Write(first);
    for (InputFile& file : model.files) {
      read_status.Update(SendFile(file, 0, *writer, [](int64_t) {}));
    }
    writer->WritesDone();
    return writer->Finish();
  });
  RETURN_IF_ERROR(read_status);
  RETURN_IF_ERROR(status);
  return response.model();
}

}  // namespace tabgen
