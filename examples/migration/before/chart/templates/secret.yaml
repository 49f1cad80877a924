apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-webhook
stringData:
  token: {{ .Values.webhookToken | quote }}
