/* What a caller needs to know of a job, whether that is running or described. */
#ifndef HT_MACHINE_SURVEY_FLAGS_H
#define HT_MACHINE_SURVEY_FLAGS_H

enum ht_survey_flags {
    HT_SURVEY_DEVICES = 1, /* each rank gets its GPU and NIC */
    HT_SURVEY_MAPPING = 2, /* follow the options `bind` and `gpu_sharing` */
    HT_SURVEY_HOSTS = 4,   /* each leader needs its host */
    HT_SURVEY_JOB = 8,     /* rank 0 needs the whole job, with its network */
    HT_SURVEY_NODES = 16,  /* and that needs its nodes */
    HT_SURVEY_XML = 32     /* and those their devices and XML */
};

#endif
