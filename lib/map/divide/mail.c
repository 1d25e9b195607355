#include "map/divide/mail.h"

#include "base/alloc.h"

void *ht_mail_add(struct ht_mail *mail, int peer, size_t size)
{
    if (HT_RESERVE(mail->letters, mail->capacity, mail->count + 1))
        return NULL;

    void *bytes = ht_alloc(size, 1);
    if (bytes)
        mail->letters[mail->count++] = (struct ht_letter){peer, size, bytes};
    return bytes;
}

void ht_mail_free(struct ht_mail *mail)
{
    for (size_t i = 0; i < mail->count; i++)
        free(mail->letters[i].bytes);
    free(mail->letters);
    *mail = (struct ht_mail){0};
}
