#include "base/guard.h"

_Thread_local struct thread_state this_thread AGENT_TLS;
