apiVersion: v1
kind: Secret
metadata:
  name: shop
data:
  key: {{ .Values.apiKey | default "" | b64enc | quote }}
