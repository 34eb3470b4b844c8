#include "shared/rpc/frames.h"

#include <algorithm>

#include "shared/base/overloaded.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

constexpr std::string_view frame_mark = "SDKY";
constexpr size_t header_bytes = frame_mark.size() + sizeof(uint32_t);

// Tasks that only together are too large go one by one: the master repeats what is not reported.
void shrink(Orders& orders, const Failure& failure) {
  const auto assigns = [](const Order& order) { return order.assignment.has_value(); };
  if (std::ranges::count_if(orders.attempts, assigns) == 1) {
    std::ranges::find_if(orders.attempts, assigns)->assignment = {.refusal = failure.message};
    return;
  }
  const auto last = std::ranges::find_last_if(orders.attempts, assigns);
  invariant(!last.empty(), "orders with no assignment are small");
  last.front().assignment.reset();
}

// Results that only together are too large go one by one: a worker repeats a result until the
// master has it.
void shrink(Report& report, const Failure& failure) {
  const auto ended = [](const AttemptReport& each) { return each.result || each.failure; };
  const auto last = std::ranges::find_last_if(report.attempts, ended);
  invariant(!last.empty(), "a report with no outcome is small");
  const bool alone = std::ranges::count_if(report.attempts, ended) == 1;
  last.front().result.reset();
  last.front().failure = alone ? std::optional(failure) : std::nullopt;
}

}  // namespace

Outgoing make_frame(Message message, size_t bytes_max) {
  std::string body = encode(message);
  while (body.size() > bytes_max) {
    const Failure failure{
        .kind = ErrorKind::invalid,
        .message = fmt::format("a message between processes would take {}, and the limit is {}",
                               format_bytes(body.size()), format_bytes(bytes_max))};
    std::optional<Reply> refusal;
    std::visit(Overloaded{
                   [&](Request& call) { refusal = Reply{.id = call.id, .body = failure}; },
                   [&](ReadCall& call) { refusal = Reply{.id = call.id, .body = failure}; },
                   [&](Reply& reply) { reply.body = failure; },
                   [&](Orders& orders) { shrink(orders, failure); },
                   [&](Report& report) { shrink(report, failure); },
                   [](auto& /*greeting*/) { invariant(false, "a greeting is small"); },
               },
               message);
    if (refusal) return {.refusal = std::move(refusal)};
    body = encode(message);
  }
  std::string frame(frame_mark);
  append_fixed(frame, static_cast<uint32_t>(body.size()));
  frame += body;
  return {.frame = std::move(frame)};
}

void take_frames(std::string& bytes, const std::function<void(Message)>& take) {
  size_t taken = 0;
  while (bytes.size() - taken >= header_bytes) {
    ByteReader in(std::string_view(bytes).substr(taken));
    const bool marked = in.take(frame_mark.size()) == frame_mark;
    const size_t size = in.fixed<uint32_t>();
    if (!marked) refuse("sent what is not a frame");
    if (size > message_bytes_max)
      refuse("sent a frame of {}, and the limit is {}", format_bytes(size),
             format_bytes(message_bytes_max));
    if (in.rest().size() < size) break;
    take(decode<Message>(in.take(size)));
    taken += header_bytes + size;
  }
  bytes.erase(0, taken);
}

}  // namespace sidekey
