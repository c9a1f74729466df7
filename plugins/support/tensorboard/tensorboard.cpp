// Writes scalars as TensorBoard events: protobuf messages in checksummed records.
#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>
#include <unistd.h>

#include <bit>
#include <boost/crc.hpp>
#include <chrono>
#include <deft/services/metrics_sink.hpp>
#include <fstream>

namespace deft {
namespace {

using Message = google::protobuf::UnknownFieldSet;

// Field numbers of TensorBoard's Event, Summary and Summary.Value.
enum : std::uint8_t {
  event_wall_time = 1,
  event_step = 2,
  event_file_version = 3,
  event_summary = 5
};
enum : std::uint8_t { summary_value = 1 };
enum : std::uint8_t { value_tag = 1, value_simple = 2 };

std::string serialize(const Message& message) {
  std::string bytes;
  if (!message.SerializeToString(&bytes))
    throw std::runtime_error("cannot encode a TensorBoard event");
  return bytes;
}

template <class Number>
std::string bytes_of(Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  return {bytes.begin(), bytes.end()};
}

std::string with_checksum(const std::string& bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> castagnoli;
  castagnoli.process_bytes(bytes.data(), bytes.size());
  return bytes +
         bytes_of(std::rotr(static_cast<std::uint32_t>(castagnoli.checksum()), 15) + 0xA282EAD8U);
}

double now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

class TensorBoard : public MetricsSink {
 public:
  explicit TensorBoard(const Context& context)
      : path_(context.run / fmt::format("events.out.tfevents.{:.0f}.deft.{}", now(), getpid())),
        file_(path_, std::ios::binary | std::ios::app) {
    Message event;
    event.AddLengthDelimited(event_file_version, std::string_view("brain.Event:2"));
    append(event);
  }

  void write(std::int64_t step, const Metrics& metrics) override {
    Message summary;
    for (const auto& [name, number] : metrics) {
      Message value;
      value.AddLengthDelimited(value_tag, name);
      value.AddFixed32(value_simple, std::bit_cast<std::uint32_t>(static_cast<float>(number)));
      summary.AddLengthDelimited(summary_value, serialize(value));
    }
    Message event;
    event.AddVarint(event_step, step);
    event.AddLengthDelimited(event_summary, serialize(summary));
    append(event);
  }

 private:
  void append(Message& event) {
    event.AddFixed64(event_wall_time, std::bit_cast<std::uint64_t>(now()));
    const std::string payload = serialize(event);
    if (!(file_ << with_checksum(bytes_of(std::uint64_t{payload.size()})) << with_checksum(payload)
                << std::flush)) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
    }
  }

  Path path_;
  std::ofstream file_;
};

}  // namespace
}  // namespace deft

DEFT_METRICS_SINK(tensorboard, deft::TensorBoard);
