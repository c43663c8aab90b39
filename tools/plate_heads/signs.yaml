# Real signs in the fitting pictures, as x0 y0 x1 y1 in pixels: proposed by a head that was fitted on pasted
# artwork alone, then sorted by a model from their crops. `unsure` areas (adverts, backs) are not fitted on.
plates/driveai/0001.jpg:
  signs: [819 276 877 338]
  unsure: [793 244 909 364]
plates/driveai/0004.jpg:
  unsure: [988 408 1080 482, 69 94 152 177, 709 195 783 272, 982 359 1113 471, 935 240 1140 460]
plates/driveai/0007.jpg:
  signs: [1151 0 1226 67]
  unsure: [863 151 961 237, 828 111 941 211]
plates/driveai/0010.jpg:
  signs: [293 322 333 358, 395 227 408 243]
  unsure: [779 157 897 258, 750 123 871 223, 290 275 365 353, 755 108 842 186]
plates/driveai/0023.jpg: {}
plates/driveai/0026.jpg:
  signs: [249 276 309 309]
  unsure: [822 137 946 240, 793 238 871 312]
plates/driveai/0029.jpg:
  unsure: [851 290 943 402, 22 278 132 370]
plates/driveai/0032.jpg:
  signs: [43 235 82 251]
  unsure: [1061 229 1167 309, 194 261 274 338, 238 146 312 223, 238 169 321 243, 334 140 420 217]
plates/driveai/0035.jpg:
  signs: [819 186 874 243, 767 178 786 202, 770 206 786 223, 680 192 722 205]
  unsure: [735 154 815 229, 988 189 1066 263]
plates/driveai/0038.jpg:
  unsure: [924 198 1039 350, 927 154 1016 246, 935 174 1014 255]
plates/driveai/0041.jpg:
  unsure: [1212 157 1310 289, 1116 166 1220 252, 723 221 813 332, 860 151 964 258, 979 140 1054 229]
plates/driveai/0044.jpg:
  signs: [1017 175 1057 220, 415 189 437 205]
plates/driveai/0047.jpg:
  signs: [319 253 362 277]
plates/driveai/0050.jpg:
  signs: [1233 45 1280 148]
  unsure: [1107 295 1208 378, 1221 114 1295 191, 1075 258 1162 358, 1230 128 1307 211, 1084 284 1159 361]
plates/driveai/0053.jpg: {}
plates/driveai/0056.jpg:
  unsure: [811 203 888 281, 1003 206 1092 283, 1052 143 1127 217]
plates/driveai/0059.jpg: {}
plates/driveai/0062.jpg:
  signs: [261 264 274 277, 645 189 673 202, 19 258 36 289, 499 163 519 179, 680 230 693 257]
  unsure: [0 131 68 223, 220 19 312 102]
plates/driveai/0065.jpg:
  signs: [642 140 682 162, 430 114 452 128, 683 201 714 249, 107 258 123 272]
  unsure: [75 226 158 306, 662 172 737 249]
plates/driveai/0090.jpg:
  signs: [729 232 751 260, 386 109 426 142, 729 264 749 283]
  unsure: [0 272 53 367]
plates/driveai/0093.jpg: {}
plates/driveai/0096.jpg:
  signs: [843 206 868 243]
plates/driveai/0099.jpg:
  signs: [889 270 914 295]
plates/driveai/0102.jpg:
  signs: [630 183 682 200]
plates/driveai/0105.jpg: {}
plates/driveai/0108.jpg:
  signs: [1023 183 1051 226, 49 296 85 326, 843 241 859 263]
plates/driveai/0111.jpg:
  signs: [767 212 798 269]
plates/driveai/0114.jpg:
  signs: [837 224 868 254, 261 235 280 249, 770 186 798 234]
  unsure: [744 160 824 240, 14 42 91 119, 802 189 877 263]
plates/driveai/0117.jpg:
  signs: [881 111 926 200, 744 114 786 136]
  unsure: [380 126 455 203, 994 235 1031 269]
plates/driveai/0120.jpg:
  signs: [878 111 935 205, 744 117 786 142]
  unsure: [374 128 458 211]
plates/udacity/adv_straight_lines1.jpg:
  signs: [767 374 801 395, 1177 365 1217 421, 860 391 879 418]
  unsure: [139 353 237 442]
plates/udacity/adv_straight_lines2.jpg: {}
plates/udacity/adv_test1.jpg: {}
plates/udacity/adv_test2.jpg:
  signs: [177 261 280 416, 892 394 920 413]
plates/udacity/adv_test3.jpg: {}
plates/udacity/adv_test4.jpg: {}
plates/udacity/adv_test5.jpg: {}
plates/udacity/adv_test6.jpg: {}
plates/udacity/p1_solidWhiteCurve.jpg:
  signs: [285 280 300 299, 571 276 583 297]
plates/udacity/p1_solidWhiteRight.jpg: {}
plates/udacity/p1_solidYellowCurve.jpg: {}
plates/udacity/p1_solidYellowCurve2.jpg:
  signs: [647 272 692 292]
  unsure: [2 242 87 322, 0 229 59 322, 574 250 648 329, 2 229 76 303]
plates/udacity/p1_solidYellowLeft.jpg:
  signs: [545 267 570 286]
  unsure: [144 252 216 324]
plates/udacity/p1_whiteCarLaneSwitch.jpg:
  signs: [676 284 692 310, 231 280 258 301, 15 278 33 301]
gtsdb/train/images/00000.jpg:
  signs: [781 415 814 449]
  unsure: [103 476 181 561]
gtsdb/train/images/00002.jpg:
  signs: [21 207 171 340, 738 335 808 407, 899 479 1005 593, 778 501 801 580]
  unsure: [854 287 963 411, 1265 418 1350 529, 1219 204 1322 279]
gtsdb/train/images/00004.jpg:
  signs: [905 354 959 475]
gtsdb/train/images/00006.jpg:
  signs: [923 354 990 414]
gtsdb/train/images/00008.jpg:
  signs: [636 463 690 491, 787 434 811 491]
gtsdb/train/images/00010.jpg:
  signs: [1198 357 1265 439]
  unsure: [1179 351 1279 455]
gtsdb/train/images/00012.jpg:
  signs: [991 383 1024 407]
gtsdb/train/images/00014.jpg: {}
gtsdb/train/images/00016.jpg:
  signs: [908 428 953 478]
  unsure: [888 428 969 507]
gtsdb/train/images/00018.jpg:
  signs: [948 453 981 491]
  unsure: [502 450 577 539]
gtsdb/train/images/00020.jpg:
  signs: [1276 175 1349 283, 540 185 557 209, 831 434 860 484]
  unsure: [1312 159 1392 247, 1309 197 1387 276, 755 447 837 526, 758 415 833 497, 758 473 837 555, 778 435 817 506]
gtsdb/train/images/00022.jpg:
  signs: [673 476 690 497]
gtsdb/train/images/00024.jpg:
  signs: [98 428 165 539]
  unsure: [700 492 787 587, 91 441 169 532]
gtsdb/train/images/00026.jpg:
  signs: [293 338 363 417, 453 409 495 449]
  unsure: [969 101 1081 206, 894 178 973 257, 629 172 753 267, 644 130 753 238, 700 114 790 203, 723 121 829 208]
gtsdb/train/images/00028.jpg:
  signs: [395 473 415 494, 781 415 817 452]
  unsure: [1256 268 1350 398, 1037 309 1152 446, 1296 274 1384 398, 1309 370 1384 459, 1098 322 1177 404]
gtsdb/train/images/00030.jpg:
  signs: [923 287 1092 363, 704 450 737 487, 1245 386 1281 475, 1177 415 1197 455]
  unsure: [1148 418 1223 494]
gtsdb/train/images/00032.jpg:
  signs: [945 367 990 452, 1177 485 1209 513, 432 437 465 462, 685 469 703 497]
  unsure: [882 453 966 574, 1030 485 1115 571]
gtsdb/train/images/00034.jpg:
  signs: [698 476 724 507]
  unsure: [808 386 914 462]
gtsdb/train/images/00036.jpg:
  signs: [1143 380 1163 423, 1140 425 1163 462, 1260 415 1308 430]
  unsure: [23 393 113 494, 1228 383 1340 462, 353 396 429 475]
gtsdb/train/images/00038.jpg:
  signs: [1124 444 1151 481]
  unsure: [13 409 129 535]
gtsdb/train/images/00040.jpg:
  signs: [1019 197 1135 401]
  unsure: [1067 169 1167 299, 996 172 1112 273, 697 386 818 468, 715 277 793 359, 740 306 818 382, 1037 226 1127 308, 455 396 571 475, 335 495 425 577]
gtsdb/train/images/00042.jpg:
  signs: [917 309 990 407]
  unsure: [1271 345 1392 535, 891 316 973 411, 904 287 979 366]
gtsdb/train/images/00044.jpg:
  signs: [892 293 1018 359, 759 402 783 430]
  unsure: [752 361 837 471]
gtsdb/train/images/00046.jpg:
  signs: [1078 159 1145 206]
  unsure: [183 380 299 519, 1305 591 1392 702, 1058 511 1133 603, 1055 549 1146 651, 1309 725 1392 820, 1309 453 1387 542, 1064 169 1152 251, 1309 476 1392 567, 1128 192 1169 231]
gtsdb/train/images/00048.jpg:
  signs: [908 361 953 436, 800 386 820 404, 348 517 381 564, 775 402 817 478]
  unsure: [1222 21 1313 129, 1188 265 1263 353, 372 431 469 507]
gtsdb/train/images/00050.jpg:
  signs: [951 380 968 404, 945 341 971 363]
  unsure: [1142 457 1235 561, 1157 441 1248 516]
gtsdb/train/images/00052.jpg:
  signs: [806 239 879 334, 831 357 869 391, 324 287 381 385]
  unsure: [771 76 861 193, 777 159 867 263, 295 300 379 414, 916 249 1028 359, 0 297 55 414, 950 271 1034 347, 939 265 1042 333]
gtsdb/train/images/00054.jpg:
  signs: [1121 444 1145 468, 1118 473 1151 523, 460 517 477 539, 1016 463 1052 478]
  unsure: [1148 332 1254 443, 1151 370 1257 471, 981 428 1081 510, 950 405 1025 484, 1168 349 1237 455]
gtsdb/train/images/00056.jpg:
  signs: [725 437 764 465]
gtsdb/train/images/00058.jpg:
  signs: [790 402 823 433]
  unsure: [990 421 1071 513, 289 482 388 567]
gtsdb/train/images/00060.jpg:
  signs: [902 389 944 417]
  unsure: [885 156 979 238, 647 482 725 558, 296 502 334 541]
gtsdb/train/images/00062.jpg:
  signs: [1022 386 1089 452]
gtsdb/train/images/00064.jpg:
  signs: [784 447 811 487]
  unsure: [761 428 840 503]
gtsdb/train/images/00066.jpg:
  signs: [571 482 619 539, 166 341 214 366, 305 405 381 500]
  unsure: [833 466 923 558]
gtsdb/train/images/00068.jpg:
  signs: [834 473 854 497]
gtsdb/train/images/00070.jpg:
  signs: [951 309 1021 407]
  unsure: [919 492 994 574]
gtsdb/train/images/00072.jpg:
  signs: [834 453 857 481]
gtsdb/train/images/00074.jpg:
  signs: [438 409 489 455, 580 431 625 462, 914 373 984 436, 385 530 424 567]
gtsdb/train/images/00076.jpg:
  signs: [787 444 820 497]
gtsdb/train/images/00078.jpg:
  signs: [1214 207 1315 353]
  unsure: [1222 274 1328 372, 1182 217 1313 340, 1253 242 1331 321, 326 415 404 491, 330 406 399 480]
gtsdb/train/images/00080.jpg:
  signs: [831 393 873 465]
  unsure: [289 450 367 526]
gtsdb/train/images/00082.jpg:
  signs: [243 479 338 580, 426 447 471 497]
  unsure: [347 489 466 609]
gtsdb/train/images/00084.jpg:
  signs: [991 389 1039 439, 849 450 888 484, 704 527 733 555]
gtsdb/train/images/00086.jpg:
  signs: [948 300 1005 359, 861 437 907 507]
  unsure: [833 434 923 535, 851 434 929 513, 836 405 935 491, 369 364 466 443]
gtsdb/train/images/00088.jpg:
  signs: [763 287 897 401, 413 441 437 491, 744 421 783 471, 957 441 984 491]
  unsure: [734 441 809 519]
gtsdb/train/images/00090.jpg:
  signs: [970 428 1005 462]
gtsdb/train/images/00092.jpg:
  signs: [472 415 539 468, 416 498 446 539, 92 421 115 443, 722 441 743 462, 423 425 443 449, 815 428 829 443]
  unsure: [391 425 472 507, 687 444 790 526, 613 447 716 526, 642 438 681 474]
gtsdb/train/images/00094.jpg:
  signs: [110 319 193 455, 951 380 987 417]
  unsure: [919 399 1028 487, 919 393 1003 468]
gtsdb/train/images/00096.jpg:
  signs: [691 348 740 436, 1137 415 1179 462, 1099 373 1172 411]
  unsure: [239 489 348 593, 384 434 490 551, 369 492 490 583, 335 492 429 577, 242 434 357 526, 250 429 473 573]
gtsdb/train/images/00098.jpg:
  signs: [596 281 669 350, 1208 242 1296 318]
gtsdb/train/images/00100.jpg:
  signs: [416 517 446 542, 756 501 798 542]
  unsure: [415 441 524 542]
gtsdb/train/images/00102.jpg:
  signs: [389 380 508 407, 948 373 981 411, 936 309 990 363]
  unsure: [907 281 1022 366, 916 300 997 382, 863 393 945 468, 335 364 422 443]
gtsdb/train/images/00104.jpg:
  signs: [763 457 811 526, 698 466 730 494]
gtsdb/train/images/00106.jpg:
  signs: [911 386 984 446, 364 530 390 558]
  unsure: [904 341 988 417]
gtsdb/train/images/00108.jpg:
  signs: [398 517 415 535]
gtsdb/train/images/00110.jpg:
  signs: [778 489 845 513, 929 492 953 526]
  unsure: [357 524 450 679, 72 466 166 558, 1049 511 1130 596, 109 457 243 532, 1049 537 1127 615, 153 495 231 571]
gtsdb/train/images/00112.jpg:
  signs: [1186 476 1228 516, 370 476 406 507, 803 527 848 545, 583 517 607 539]
  unsure: [449 511 549 673, 561 511 642 593, 542 489 633 577, 579 498 673 590, 805 514 886 590]
gtsdb/train/images/00114.jpg:
  signs: [1053 271 1360 375, 1155 421 1234 484]
  unsure: [981 239 1084 350, 1194 245 1288 321]
gtsdb/train/images/00116.jpg:
  signs: [1081 258 1126 315, 175 479 196 497]
  unsure: [1098 284 1201 391, 1040 402 1115 481, 78 479 157 558]
gtsdb/train/images/00118.jpg:
  signs: [225 505 288 571]
  unsure: [205 485 280 561, 205 498 299 587, 239 485 314 583]
gtsdb/train/images/00120.jpg:
  signs: [39 124 223 350, 70 60 220 119, 413 533 437 564, 651 530 669 545]
  unsure: [20 325 200 491, 23 201 98 295, 616 498 701 577]
gtsdb/train/images/00122.jpg:
  signs: [670 489 703 519, 620 485 659 513, 494 498 520 523, 883 498 903 519]
gtsdb/train/images/00124.jpg:
  signs: [976 469 1002 497]
  unsure: [455 447 595 551]
gtsdb/train/images/00126.jpg:
  signs: [382 370 409 398, 846 377 863 398, 379 425 409 455]
gtsdb/train/images/00128.jpg:
  signs: [1146 284 1296 478]
  unsure: [344 415 435 523, 1176 389 1322 503, 335 306 410 385, 1160 338 1241 430, 1157 383 1232 468, 1185 338 1282 430, 383 329 418 368]
gtsdb/train/images/00130.jpg:
  signs: [157 412 177 430, 212 428 233 459, 605 434 625 455]
  unsure: [959 444 1056 551, 604 466 704 548, 962 485 1037 564, 981 498 1059 577, 174 361 262 439]
gtsdb/train/images/00132.jpg:
  signs: [506 431 523 449, 815 466 826 478, 311 309 421 414]
  unsure: [561 130 648 219, 298 335 398 417, 663 450 744 526, 341 313 416 391, 666 473 744 551, 295 364 376 443, 763 464 817 525, 321 422 371 461]
gtsdb/train/images/00134.jpg:
  unsure: [1010 307 1073 349]
gtsdb/train/images/00136.jpg:
  signs: [821 405 857 443]
  unsure: [1018 325 1105 411, 792 380 867 465, 1009 351 1096 430, 1006 274 1084 353, 1023 326 1085 413]
gtsdb/train/images/00138.jpg:
  signs: [129 159 183 193]
  unsure: [987 306 1075 407, 183 165 268 273, 950 313 1037 404, 169 243 220 282, 197 243 232 279, 463 470 501 506]
gtsdb/train/images/00140.jpg:
  signs: [249 469 285 503]
gtsdb/train/images/00142.jpg:
  signs: [793 338 913 487]
  unsure: [765 370 905 507, 851 306 942 404, 820 357 929 436, 768 322 874 423]
gtsdb/train/images/00144.jpg:
  signs: [710 447 727 462]
  unsure: [313 418 407 510]
gtsdb/train/images/00146.jpg:
  signs: [710 412 727 446, 1208 120 1326 246]
  unsure: [1191 130 1291 206, 1117 293 1195 382, 1208 147 1283 211, 1131 278 1181 365, 1085 170 1215 360]
gtsdb/train/images/00148.jpg:
  signs: [871 357 944 420]
  unsure: [876 357 973 452, 845 345 929 446, 870 322 948 401]
gtsdb/train/images/00150.jpg:
  signs: [827 351 863 382]
gtsdb/train/images/00152.jpg:
  signs: [695 287 783 395, 234 453 267 468, 661 399 724 420]
  unsure: [629 367 738 446, 177 425 252 500]
gtsdb/train/images/00154.jpg:
  signs: [691 412 715 439]
gtsdb/train/images/00156.jpg:
  signs: [821 396 845 414]
gtsdb/train/images/00158.jpg:
  signs: [911 418 934 439]
gtsdb/train/images/00160.jpg:
  signs: [599 393 662 459, 685 441 715 478]
gtsdb/train/images/00162.jpg:
  signs: [413 421 440 449, 475 447 520 487, 701 431 740 468, 546 441 563 462, 240 428 264 452]
  unsure: [29 255 129 369, 873 428 979 615, 72 239 187 366, 196 239 271 334, 41 210 126 308, 88 213 172 289, 193 450 302 526, 95 237 161 349, 890 451 959 640]
gtsdb/train/images/00164.jpg:
  signs: [883 383 916 417]
gtsdb/train/images/00166.jpg:
  signs: [818 383 845 417]
  unsure: [255 351 330 443]
gtsdb/train/images/00168.jpg:
  signs: [837 143 968 340, 834 380 860 414]
  unsure: [882 281 1007 395, 805 309 926 411, 882 274 973 372, 910 236 994 318, 811 210 886 305, 783 271 861 369]
gtsdb/train/images/00170.jpg:
  signs: [914 319 947 366]
gtsdb/train/images/00172.jpg:
  signs: [719 479 730 497]
  unsure: [752 393 830 468, 387 402 466 481]
gtsdb/train/images/00174.jpg:
  signs: [803 303 860 366, 729 421 752 468]
gtsdb/train/images/00176.jpg:
  signs: [852 418 876 439]
  unsure: [595 441 673 526, 758 402 833 487, 817 412 895 487]
gtsdb/train/images/00178.jpg:
  signs: [732 457 749 481]
gtsdb/train/images/00180.jpg:
  signs: [970 386 1002 423]
  unsure: [941 447 1022 539, 956 370 1031 446]
gtsdb/train/images/00182.jpg:
  signs: [664 386 687 417, 661 418 687 439]
gtsdb/train/images/00184.jpg:
  signs: [793 293 842 331, 698 389 715 414]
  unsure: [1101 95 1226 187, 666 383 744 462, 1121 115 1255 205, 1140 51 1187 90]
gtsdb/train/images/00186.jpg:
  signs: [327 428 347 452, 605 434 625 475]
gtsdb/train/images/00188.jpg:
  signs: [27 265 84 321, 710 364 749 433]
  unsure: [697 332 775 417]
gtsdb/train/images/00190.jpg:
  signs: [673 415 696 443]
  unsure: [774 412 864 500]
gtsdb/train/images/00192.jpg:
  signs: [824 261 869 308, 664 265 737 388, 401 469 452 519, 317 441 329 459, 494 415 520 443]
gtsdb/train/images/00194.jpg:
  signs: [719 313 783 372]
gtsdb/train/images/00196.jpg:
  signs: [738 373 780 414, 732 316 789 369, 531 409 563 436]
gtsdb/train/images/00198.jpg:
  signs: [679 409 712 455]
gtsdb/train/images/00200.jpg:
  signs: [837 281 928 369, 256 389 291 430, 942 297 978 350, 648 405 672 436]
  unsure: [823 364 905 443]
gtsdb/train/images/00202.jpg:
  signs: [657 319 706 372, 55 313 109 369]
  unsure: [897 329 1007 462, 888 242 1010 372]
gtsdb/train/images/00204.jpg:
  signs: [469 338 505 407, 831 133 965 283, 729 261 755 308]
  unsure: [826 447 939 551, 601 226 676 305, 860 501 945 580, 891 450 969 526, 840 467 949 541]
gtsdb/train/images/00206.jpg:
  signs: [1152 114 1231 263, 827 469 848 494, 55 5 162 203]
  unsure: [551 393 633 471]
gtsdb/train/images/00208.jpg:
  signs: [636 249 718 327]
  unsure: [650 213 744 321, 638 223 713 315, 661 339 715 375]
gtsdb/train/images/00210.jpg:
  signs: [1087 393 1120 443, 1013 389 1058 446]
  unsure: [978 357 1053 452, 1009 297 1090 411, 1163 79 1238 161]
gtsdb/train/images/00212.jpg:
  signs: [725 383 783 433, 299 428 313 449]
  unsure: [477 434 571 526, 740 322 815 404, 826 345 914 433, 697 329 781 404, 397 169 487 267, 480 281 558 369, 863 370 963 449, 483 460 558 542]
gtsdb/train/images/00214.jpg:
  signs: [1211 239 1293 318, 1186 133 1293 238]
  unsure: [1169 105 1294 206, 1200 252 1316 340, 1241 130 1319 219]
gtsdb/train/images/00216.jpg:
  signs: [886 447 916 503, 311 444 338 494, 784 434 829 491]
gtsdb/train/images/00218.jpg:
  signs: [809 444 823 462]
gtsdb/train/images/00220.jpg:
  signs: [1112 281 1179 350]
  unsure: [245 255 336 343, 1139 245 1214 321, 265 278 325 355]
gtsdb/train/images/00222.jpg:
  signs: [982 357 1021 417]
gtsdb/train/images/00224.jpg:
  signs: [923 191 1039 343]
gtsdb/train/images/00226.jpg:
  signs: [1164 268 1222 315, 1254 434 1277 449]
  unsure: [1123 204 1207 295]
gtsdb/train/images/00228.jpg:
  signs: [936 293 999 356]
  unsure: [916 268 1007 356]
gtsdb/train/images/00230.jpg:
  signs: [970 431 1009 462]
  unsure: [211 383 299 468]
gtsdb/train/images/00232.jpg:
  signs: [735 431 752 455, 593 501 613 523, 299 418 341 459, 874 377 910 414]
  unsure: [267 367 345 446, 585 466 670 548]
gtsdb/train/images/00234.jpg:
  signs: [1022 242 1151 379]
  unsure: [1015 313 1152 411, 1018 245 1146 369, 1083 319 1177 401, 1089 242 1164 324, 1046 233 1149 308]
gtsdb/train/images/00236.jpg:
  signs: [1084 284 1194 375]
  unsure: [1074 265 1173 366, 1159 352 1206 394]
gtsdb/train/images/00238.jpg:
  signs: [852 425 876 468]
  unsure: [357 428 435 507]
