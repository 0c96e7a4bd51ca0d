/* The C interface of isodendron. `cargo xtask c-header` writes this file.
 *
 * X holds n rows of f values, row after row; y and the other arrays hold n values. A blob needs no alignment.
 * No function keeps a pointer or changes its inputs, and all may run at the same time.
 * A function that makes a blob writes *out_blob and *out_len only on success; isodendron_free releases it. */

#ifndef ISODENDRON_H
#define ISODENDRON_H

#include <stddef.h>
#include <stdint.h>

// Success.
#define ISODENDRON_OK 0

// There was no memory for the result or for a thread.
#define ISODENDRON_ERR_MEM 1

// An argument is null, zero or past a limit, or a blob is damaged.
#define ISODENDRON_ERR_ARG 2

// The first word of a blob.
#define ISODENDRON_BLOB_MAGIC 1146049353

// The second word of a blob.
#define ISODENDRON_BLOB_VERSION 3

// The class counts kept per leaf by functions that take no cap.
#define ISODENDRON_MAX_TARGETS 10

// The bytes in a blob's header.
#define ISODENDRON_BLOB_HEADER_SIZE 32

// The bytes in a node's record.
#define ISODENDRON_BLOB_NODE_SIZE 32

// A leaf that an update left with no rows or no counts.
typedef struct IsodendronHojaAnomala {
  // Its index in the blob.
  uint32_t nodo;
  // Its rows before.
  int32_t N_previo;
  // The number of counts that it had.
  uint32_t payload_len;
  // What each of them lost.
  uint32_t resta;
  // Its rows after.
  int32_t N_final;
} IsodendronHojaAnomala;

// What an update did. The caller sets the last two fields, and the library the others.
typedef struct IsodendronPartialDiag {
  // New rows.
  uint64_t puntos;
  // Leaves.
  uint32_t hojas;
  // Leaves whose counts decayed.
  uint32_t decayadas;
  // Leaves left with no rows or no counts.
  uint32_t vaciadas;
  // The most that any count lost.
  uint32_t resta_maxima;
  // Records written to `detalle`.
  uint32_t anomalas;
  // The records that `detalle` has room for.
  uint32_t capacidad;
  // Where to describe the first of the `vaciadas`, or null.
  struct IsodendronHojaAnomala *detalle;
} IsodendronPartialDiag;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, as a static string.
const char *isodendron_version(void);

// Trains on one thread. Growth stops at depth `max_deep`, and where one label has the share `num / den`.
int isodendron_train(const int32_t *X,
                     const int32_t *y,
                     uint32_t n,
                     uint32_t f,
                     uint32_t max_deep,
                     uint32_t num,
                     uint32_t den,
                     uint8_t **out_blob,
                     size_t *out_len);

// Trains the same tree on up to `n_threads`; 0 means 1.
int isodendron_train_mt(const int32_t *X,
                        const int32_t *y,
                        uint32_t n,
                        uint32_t f,
                        uint32_t max_deep,
                        uint32_t num,
                        uint32_t den,
                        uint32_t n_threads,
                        uint8_t **out_blob,
                        size_t *out_len);

// Trains, keeping up to `max_targets` counts per leaf.
int isodendron_train_mt_cap(const int32_t *X,
                            const int32_t *y,
                            uint32_t n,
                            uint32_t f,
                            uint32_t max_deep,
                            uint32_t num,
                            uint32_t den,
                            uint32_t max_targets,
                            uint32_t n_threads,
                            uint8_t **out_blob,
                            size_t *out_len);

// Writes each row's label to `pred`.
int isodendron_predict(const uint8_t *blob,
                       size_t blob_len,
                       const int32_t *X,
                       uint32_t n,
                       uint32_t f,
                       int32_t *pred);

// Also writes the leaf's rows of that label to `n_mode`, and all its rows to `leaf_N`. Either may be null.
int isodendron_predict_full(const uint8_t *blob,
                            size_t blob_len,
                            const int32_t *X,
                            uint32_t n,
                            uint32_t f,
                            int32_t *pred,
                            int32_t *n_mode,
                            int32_t *leaf_N);

// Also writes the leaf's index in the blob to `leaf_index`.
int isodendron_predict_leaf(const uint8_t *blob,
                            size_t blob_len,
                            const int32_t *X,
                            uint32_t n,
                            uint32_t f,
                            int32_t *pred,
                            uint32_t *leaf_index);

// Makes a new blob whose leaves have decayed and learnt from the rows, keeping up to `max_targets` counts each.
int isodendron_partial_fit(const uint8_t *blob,
                           size_t blob_len,
                           const int32_t *X,
                           const int32_t *y,
                           uint32_t n,
                           uint32_t f,
                           uint32_t max_targets,
                           uint8_t **out_blob,
                           size_t *out_len);

// Also fills `diag`, unless it is null. On failure its counts are 0, apart from `puntos`.
int isodendron_partial_fit_diag(const uint8_t *blob,
                                size_t blob_len,
                                const int32_t *X,
                                const int32_t *y,
                                uint32_t n,
                                uint32_t f,
                                uint32_t max_targets,
                                uint8_t **out_blob,
                                size_t *out_len,
                                struct IsodendronPartialDiag *diag);

// Releases a blob that this library made. Null is allowed.
void isodendron_free(void *p);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ISODENDRON_H */
