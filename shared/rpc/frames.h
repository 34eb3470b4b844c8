// A frame is a 4-byte mark, a 4-byte size and a Cap'n Proto Message.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "shared/model/limits.h"
#include "shared/rpc/messages.h"

namespace sidekey {

constexpr size_t message_bytes_max = 128 * mebibyte;

// Whatever is not answered gets sent again, so a message that is too large is not just dropped: its
// task or call fails, with the reason.
struct Outgoing {
  std::string frame;             // Of the message, or of that failure.
  std::optional<Reply> refusal;  // Instead of a frame, when the failure is the sender's to hear.
};
Outgoing make_frame(Message message, size_t bytes_max = message_bytes_max);

// Hands over the whole frames that start `bytes`, and removes them. Throws at anything else.
void take_frames(std::string& bytes, const std::function<void(Message)>& take);

}  // namespace sidekey
