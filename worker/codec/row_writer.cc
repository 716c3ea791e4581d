#include "worker/codec/row_writer.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "worker/profile/lists.h"

namespace tabgen {

RowWriter::RowWriter(const RowCodec& codec)
    : codec_(&codec),
      inventors_(codec.coding().layout().columns_size()),
      lists_(inventors_.size()),
      templates_(inventors_.size()) {
  for (int32_t column = 0; column < std::ssize(inventors_); ++column) {
    const v1::ColumnCoding& coding = codec.coding().columns(column);
    if (!coding.has_invention()) continue;
    inventors_[column].emplace(coding.invention());
    AddTemplates(column);
  }
  for (int32_t index = 0; const ListCodec& list : codec.lists()) {
    lists_[list.column()].emplace(index++).items.emplace_back(list.items());
  }
}

void RowWriter::AddTemplates(int32_t column) {
  const auto& columns = codec_->coding().layout().columns();
  const auto& pieces = codec_->coding().columns(column).pieces();
  for (int32_t piece = 0; piece < pieces.size(); ++piece) {
    std::optional<CellTemplate> cell = CellTemplate::FromCell(pieces[piece].text());
    if (!cell) continue;
    Template& form = templates_[column][piece] = {*std::move(cell)};
    for (const Quotation& quotation : form.cell.quotations) {
      const auto quoted = std::ranges::find(columns, quotation.column, &v1::Column::name);
      form.columns.push_back(static_cast<int32_t>(quoted - columns.begin()));
    }
  }
}

// A cell depends on the record, the seed and the row alone, so it can be written once more.
std::string RowWriter::Fill(const Template& form, const Record& record, uint64_t seed,
                            int64_t row) const {
  return form.cell.Fill([&](size_t quotation) {
    const int32_t column = form.columns[quotation];
    TextCells quoted;
    const v1::Column& typed = codec_->coding().layout().columns().at(column);
    WriteCell(record, column, seed, row, quoted);
    return IsMissing(quoted.text, typed) ? "" : std::move(quoted.text);
  });
}

void RowWriter::Write(const Record& record, uint64_t seed, int64_t row,
                      std::vector<TextCells>& columns) const {
  for (int32_t column = 0; column < std::ssize(columns); ++column) {
    WriteCell(record, column, seed, row, columns[column]);
  }
}

void RowWriter::WriteCell(const Record& record, int32_t column, uint64_t seed, int64_t row,
                          TextCells& cells) const {
  const ColumnCodec& codec = codec_->columns()[column];
  const Cell cell = record.cells[column];
  if (const auto form = templates_[column].find(cell.piece); form != templates_[column].end()) {
    cells.text += Fill(form->second, record, seed, row);
  } else if (lists_[column]) {
    WriteList(*lists_[column], record, seed, row, cells);
  } else if (inventors_[column]) {
    inventors_[column]->Append(codec.coding().pieces(cell.piece).text(), seed, row, cells.text);
  } else {
    codec.AppendText(cell, cells.text);
  }
  cells.EndCell();
}

void RowWriter::WriteList(const List& list, const Record& owner, uint64_t seed, int64_t row,
                          TextCells& cells) const {
  const ListCodec& codec = codec_->lists()[list.index];
  const v1::Column& column = codec_->columns()[codec.column()].column();
  const bool is_array = column.type() == v1::COLUMN_TYPE_ARRAY;
  if (is_array) cells.items.resize(column.items().columns_size());
  const v1::Piece& piece =
      codec_->coding().columns(codec.column()).pieces(owner.cells[codec.column()].piece);
  if (piece.has_text() && IsMissing(piece.text(), column)) {
    cells.text += piece.text();
    return;
  }

  std::vector<const Record*> items;
  for (const Record& item : owner.lists[list.index]) items.push_back(&item);
  if (codec.coding().sorted()) {
    std::ranges::sort(items, {}, [&](const Record* item) -> std::string_view {
      return codec.coding().items().columns(0).pieces(item->cells[0].piece).text();
    });
  }
  std::vector<TextCells> labels(1);
  for (int64_t number = row * codec.coding().most_items(); const Record* item : items) {
    list.items[0].Write(*item, seed, number++, is_array ? cells.items : labels);
  }
  if (is_array) {
    absl::StrAppend(&cells.text, items.size());
  } else {
    AppendJoined(labels[0], column, cells.text);
  }
}

}  // namespace tabgen
