// A plug-in over OpenSSL with seven modes and every optional member. FAULT names what goes wrong,
// in messages of 4,096 bytes unless it comes sooner.
#define _GNU_SOURCE
#include <aesbench/plugin.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef FAULT
#define FAULT ""
#endif
#ifndef CIPHER
#define CIPHER EVP_get_cipherbyname(name)
#endif
#ifndef OVERRIDES
#define OVERRIDES
#endif

static int is_fault(const char* name) { return strcmp(FAULT, name) == 0; }

static void crash_if(const char* name) {
  if (is_fault(name)) *(volatile int*)8 = 0;
}

__attribute__((constructor)) static void on_load(void) {
  crash_if("load");
  while (is_fault("hang at load")) pause();
}

static void start(struct aesbench_about* about) {
  crash_if("start");
  puts("a plug-in may print");
  about->version = "7;x";
  about->device = "Test card";
  if (is_fault("unavailable")) about->unavailable = "plug the card in";
}

struct state {
  EVP_CIPHER_CTX* context;
  size_t messages_in_last_call;
};

static int set_key(void* memory, const struct aesbench_key* key) {
  const char* const modes[] = {"ecb", "cbc", "ctr", "cfb", "ofb", "xts", "gcm"};
  char name[32];
  snprintf(name, sizeof name, "aes-%zu-%s", key->bytes * (key->mode == AESBENCH_XTS ? 4 : 8),
           modes[__builtin_ctz(key->mode)]);
  if (is_fault("overrun")) memset(memory, 0, 200);
  if ((uintptr_t)memory % 64 != 0) return -64;
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  if (!EVP_CipherInit(context, CIPHER, key->data, NULL, !key->decrypt)) {
    EVP_CIPHER_CTX_free(context);
    return AESBENCH_UNSUPPORTED;
  }
  ((struct state*)memory)->context = context;
  return AESBENCH_OK;
}

static _Thread_local size_t submitted, waited;  // bursts

static void clear_key(void* memory) {
  if (submitted != waited) abort();
  crash_if("clear_key");
  EVP_CIPHER_CTX_free(((struct state*)memory)->context);
}

static int descend(volatile const char* above) {
  volatile char frame[1024] = {*above};
  return frame[0] ? descend(frame) + frame[1] : 0;
}

// libcrypto exports this name too, and aesbench has loaded that already.
const char* AES_options(void) { return "mine"; }

static int commit_fault(const struct aesbench_message* m) {
  crash_if("process");
  if (is_fault("abort")) abort();
  if (is_fault("exit")) exit(0);
  if (is_fault("quit")) _exit(0);
  if (is_fault("killed")) raise(SIGKILL);
  while (is_fault("hang")) pause();
  if (is_fault("stack")) return descend("1");
  if (is_fault("worker") && gettid() != getpid()) return descend("1");
  if (is_fault("output")) m->out[m->bytes - 1] ^= 1;
  if (is_fault("tag") && !m->decrypt) m->tag[0] ^= 1;
  if (is_fault("interposed")) return strcmp(AES_options(), "mine");
  return is_fault("status") ? 1 : AESBENCH_OK;
}

static int process(void* memory, const struct aesbench_message* m) {
  struct state* state = memory;
  EVP_CIPHER_CTX* context = state->context;
  const int gcm = m->mode == AESBENCH_GCM;
  int bytes = 0;
  state->messages_in_last_call = 1;
  if (gcm && !EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, (int)m->iv_bytes, NULL)) {
    return AESBENCH_UNSUPPORTED;
  }
  for (int turn = 0; turn < (is_fault("slow") ? 50 : 1); ++turn) {
    EVP_CipherInit_ex(context, NULL, NULL, NULL, m->iv, -1);
    EVP_CIPHER_CTX_set_padding(context, 0);
    if (m->aad_bytes > 0) EVP_CipherUpdate(context, NULL, &bytes, m->aad, (int)m->aad_bytes);
    if (m->bytes > 0) EVP_CipherUpdate(context, m->out, &bytes, m->in, (int)m->bytes);
  }
  if (gcm) {
    if (m->decrypt) EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, (int)m->tag_bytes, m->tag);
    if (!EVP_CipherFinal_ex(context, m->tag, &bytes) && !is_fault("gullible")) {
      return AESBENCH_WRONG_TAG;
    }
    if (!m->decrypt) EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, (int)m->tag_bytes, m->tag);
  }
  return m->bytes == 4096 ? commit_fault(m) : AESBENCH_OK;
}

int process_burst(void* const* states, const struct aesbench_message* messages, uint8_t* authentic,
                  size_t count) {
  if (count > 65536) return -65536;
  for (size_t i = count; i-- > 0;) {
    const int status = process(states[i], &messages[i]);
    if (status == AESBENCH_WRONG_TAG) authentic[i] = 0;
    if (status != AESBENCH_OK && status != AESBENCH_WRONG_TAG) return status;
  }
  ((struct state*)states[0])->messages_in_last_call = count;
  return AESBENCH_OK;
}

// A hundred cycles for a call, and one for each of its messages.
void last_cost(void* state, struct aesbench_cost* cost) {
  cost->cycles = 100 + ((struct state*)state)->messages_in_last_call;
  cost->clock_hz = 1e12;
  cost->kernel_seconds = is_fault("cost") ? -1 : (double)cost->cycles / cost->clock_hz;
}

// Each burst in flight has a thread of its own. They take turns, since bursts share their states.
struct flight {
  void* const* states;
  const struct aesbench_message* messages;
  uint8_t* authentic;
  size_t count;
  pthread_t thread;
  int status;
};
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct flight flights[16];

static void* fly(void* argument) {
  struct flight* f = argument;
  pthread_mutex_lock(&turn);
  f->status = process_burst(f->states, f->messages, f->authentic, f->count);
  pthread_mutex_unlock(&turn);
  return NULL;
}

int submit_burst(void* const* states, const struct aesbench_message* messages, uint8_t* authentic,
                 size_t count) {
  if (submitted - waited == (is_fault("short queue") ? 2 : 16)) return -16;
  struct flight* f = &flights[submitted++ % 16];
  *f = (struct flight){
      .states = states, .messages = messages, .authentic = authentic, .count = count};
  return pthread_create(&f->thread, NULL, fly, f);
}

int wait_burst(void* const* states, const struct aesbench_message* messages, uint8_t* authentic,
               size_t count) {
  if (waited == submitted) abort();
  struct flight* f = &flights[waited++ % 16];
  if (f->states != states || f->messages != messages || f->authentic != authentic ||
      f->count != count)
    abort();
  pthread_join(f->thread, NULL);
  return f->status;
}

const struct aesbench_plugin aesbench_plugin = {.version = AESBENCH_PLUGIN_VERSION,
                                                .name = "Varied",
                                                .modes = 2 * AESBENCH_GCM - 1,
                                                .state_bytes = sizeof(struct state),
                                                .set_key = set_key,
                                                .process = process,
                                                .start = start,
                                                .clear_key = clear_key,
                                                OVERRIDES};
