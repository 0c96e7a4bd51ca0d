/* Calls all ten functions through the header. `cargo xtask c-check` builds and runs it. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "isodendron.h"

int main(void) {
    const int32_t X[] = {1, 2, 0, 0, 0}, y[] = {7, 8, 7, 7, 7};
    const int32_t expected[] = {
        ISODENDRON_BLOB_MAGIC, ISODENDRON_BLOB_VERSION, 1, 5, 8, 1, 1, 24,
        0, 0, 0, 5, 2, 7, 4, 1,
        1, 192, 1, 3, 1, 7, 3, 0,
        0, 0, 2, 2, 2, 7, 1, 1,
        1, 200, 1, 1, 1, 8, 1, 0,
        1, 208, 1, 1, 1, 7, 1, 0,
        7, 3, 8, 1, 7, 1,
    };
    uint8_t *blob = NULL, *other = NULL;
    size_t len = 0, other_len = 0;

    /* A failed call leaves its outputs alone. */
    assert(isodendron_train(X, y, 5, 1, 0, 1, 1, &blob, &len) == ISODENDRON_ERR_ARG);
    assert(isodendron_train(X, y, 5, 1, 8, 1, 0, &blob, &len) == ISODENDRON_ERR_ARG);
    assert(isodendron_train(X, y, 0, 1, 8, 1, 1, &blob, &len) == ISODENDRON_ERR_ARG);
    assert(isodendron_train(X, NULL, 5, 1, 8, 1, 1, &blob, &len) == ISODENDRON_ERR_ARG);
    assert(blob == NULL && len == 0);

    assert(isodendron_train(X, y, 5, 1, 8, 1, 1, &blob, &len) == ISODENDRON_OK);
    assert(len == sizeof expected && memcmp(blob, expected, len) == 0);
    assert(isodendron_train_mt(X, y, 5, 1, 8, 1, 1, 8, &other, &other_len) == ISODENDRON_OK);
    assert(other_len == len && memcmp(blob, other, len) == 0);
    isodendron_free(other);
    assert(isodendron_train_mt_cap(X, y, 5, 1, 8, 3, 2, 0, 0, &other, &other_len) == ISODENDRON_OK);
    assert(other_len == ISODENDRON_BLOB_HEADER_SIZE + 5 * ISODENDRON_BLOB_NODE_SIZE);
    isodendron_free(other);

    int32_t pred[5], rows[5];
    uint32_t leaves[5];
    assert(isodendron_predict(blob, len, X, 5, 1, pred) == ISODENDRON_OK && memcmp(pred, y, sizeof y) == 0);
    assert(isodendron_predict_full(blob, len, X, 3, 1, pred, NULL, rows) == ISODENDRON_OK && rows[2] == 3);
    assert(isodendron_predict_leaf(blob, len, X, 5, 1, pred, leaves) == ISODENDRON_OK);
    assert(leaves[0] == 4 && leaves[1] == 3 && leaves[2] == 1);
    assert(isodendron_predict_leaf(blob, len, X, 5, 1, pred, NULL) == ISODENDRON_ERR_ARG);
    assert(isodendron_predict(blob, len, X, 2, 2, pred) == ISODENDRON_ERR_ARG);
    assert(isodendron_predict(blob, len - 1, X, 5, 1, pred) == ISODENDRON_ERR_ARG);

    const int32_t zeros[] = {0, 0}, nines[] = {9, 9};
    assert(isodendron_partial_fit(blob, len, zeros, nines, 2, 1, 10, &other, &other_len) == ISODENDRON_OK);
    assert(isodendron_predict(other, other_len, zeros, 1, 1, pred) == ISODENDRON_OK && pred[0] == 9);
    isodendron_free(other);

    /* A cap of 0 empties all three leaves, and there is room to describe two. */
    IsodendronHojaAnomala detail[2];
    IsodendronPartialDiag diag = {.capacidad = 2, .detalle = detail};
    assert(isodendron_partial_fit_diag(blob, len, zeros, nines, 2, 1, 0, &other, &other_len, &diag) == 0);
    assert(diag.puntos == 2 && diag.hojas == 3 && diag.decayadas == 1 && diag.resta_maxima == 2);
    assert(diag.vaciadas == 3 && diag.anomalas == 2 && detail[0].nodo == 1 && detail[1].nodo == 3);
    assert(detail[0].N_previo == 3 && detail[0].resta == 2 && detail[0].N_final == 3);
    isodendron_free(other);

    /* The root's link is made to point back at it. */
    memset(blob + 60, 0xFF, 4);
    assert(isodendron_predict(blob, len, X, 1, 1, pred) == ISODENDRON_ERR_ARG);
    assert(isodendron_partial_fit_diag(blob, len, X, y, 5, 1, 10, &other, &other_len, &diag) == ISODENDRON_ERR_ARG);
    assert(diag.puntos == 5 && diag.hojas == 0 && diag.anomalas == 0 && diag.capacidad == 2);
    isodendron_free(blob);
    isodendron_free(NULL);

    printf("libisodendron %s: all ten functions work from C\n", isodendron_version());
    return 0;
}
