// Remembering that CUDA has refused a call. `launch` and its siblings return nothing, so that a variant reads
// as a list of launches. They note the first refusal here and enqueue nothing after it, and the variant's
// `run` then fails with that reason. Each host thread has its own record.
#pragma once

namespace sortlab {

struct Refusal {
  int code;           // a cudaError_t; 0 if nothing was refused
  const char *reason; // a static string
};

// One call of a variant's `run`. Calls nest when a variant delegates, and then share one record.
class CallScope {
public:
  static constexpr int UNKNOWN_DEVICE = -1;

  CallScope() {
    if (state().depth++ == 0) {
      state().first = {};
      state().device = UNKNOWN_DEVICE;
    }
  }
  ~CallScope() {
    if (--state().depth == 0)
      state().first = {};
  }
  CallScope(const CallScope &) = delete;

  static bool is_open() { return state().depth > 0; }
  static int &device() { return state().device; } // remembered for the length of the call
  static Refusal first_refusal() { return state().first; }
  static void note(Refusal refusal) {
    if (state().first.code == 0)
      state().first = refusal;
  }

private:
  struct State {
    int depth, device;
    Refusal first;
  };
  static State &state() {
    static thread_local State own;
    return own;
  }
};

} // namespace sortlab
